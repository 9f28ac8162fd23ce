-- How much of their particles the tracks hold, against pt, eta and phi
SELECT node, axis, low, high,
       max(denominator) FILTER (WHERE name = 'full_efficiency') AS particles,
       round(max(value) FILTER (WHERE name = 'full_efficiency'), 4) AS full_efficiency,
       round(max(value) FILTER (WHERE name = 'double_majority_efficiency'), 4) AS double_majority,
       round(max(value) FILTER (WHERE name = 'hit_efficiency'), 4) AS hit_efficiency,
       round(max(value) FILTER (WHERE name = 'holes_per_track'), 4) AS holes_per_track,
       round(max(value) FILTER (WHERE name = 'truncation_rate'), 4) AS truncation_rate
FROM metric_bins JOIN nodes USING (run, node)
WHERE run = :run AND module = 'validation'
GROUP BY node, axis, low
HAVING particles > 0
ORDER BY node, min(metric_bins.position);
