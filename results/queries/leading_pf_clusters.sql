-- The 20 most energetic particle-flow clusters (GeV, ns), and how many rechits they draw on
SELECT node, event, cluster, energy, eta, phi, depth, time,
       (SELECT count(*) FROM pf_fractions f
        WHERE (f.run, f.node, f.event, f.cluster) = (c.run, c.node, c.event, c.cluster)) AS rechits
FROM (SELECT * FROM pf_clusters WHERE run = :run ORDER BY energy DESC LIMIT 20) c
ORDER BY energy DESC;
