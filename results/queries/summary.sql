-- Rows per event that each node put out, upstream first: shows where the yield falls to zero
SELECT node, module, sum(value) AS rows, avg(value) AS per_event, min(value) AS least,
       max(value) AS most, sum(value = 0) AS empty_events
FROM counts JOIN nodes USING (run, node)
WHERE run = :run AND name = 'rows'
GROUP BY position
ORDER BY position;
