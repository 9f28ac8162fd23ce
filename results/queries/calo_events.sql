-- Each event's topological clusters: number, cells, and summed and missing transverse energy (GeV)
SELECT node, event, count(*) AS clusters, sum(n_cells) AS cells, sum(et) / 1000 AS sum_et,
       sqrt(pow(sum(et * cos(phi)), 2) + pow(sum(et * sin(phi)), 2)) / 1000 AS missing_et
FROM calo_clusters
WHERE run = :run
GROUP BY node, event;
