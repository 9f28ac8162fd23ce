-- Stored tracks by quality, from 0 (bad) to 6 (high purity)
SELECT node, quality, count(*) AS tracks,
       1.0 * count(*) / (SELECT events - failed_events FROM runs WHERE run = :run) AS per_event,
       avg(n_hits) AS mean_hits, avg(chi2) AS mean_chi2, avg(vertex IS NOT NULL) AS with_vertex
FROM tracks
WHERE run = :run
GROUP BY node, quality;
