-- Tracking efficiency, fake rate and duplicate rate against pt, eta and phi
SELECT node, axis, low, high,
       max(denominator) FILTER (WHERE name = 'efficiency') AS particles,
       round(max(value) FILTER (WHERE name = 'efficiency'), 4) AS efficiency,
       round(max(error) FILTER (WHERE name = 'efficiency'), 4) AS efficiency_error,
       max(denominator) FILTER (WHERE name = 'fake_rate') AS tracks,
       round(max(value) FILTER (WHERE name = 'fake_rate'), 4) AS fake_rate,
       round(max(error) FILTER (WHERE name = 'fake_rate'), 4) AS fake_rate_error,
       round(max(value) FILTER (WHERE name = 'duplicate_rate'), 4) AS duplicate_rate
FROM metric_bins JOIN nodes USING (run, node)
WHERE run = :run AND module = 'validation'
GROUP BY node, axis, low
HAVING particles + tracks > 0
ORDER BY node, min(metric_bins.position);
