-- Time per node, slowest first; spans of different streams overlap, so they exceed the wall time
SELECT node, count(*) AS spans, round(sum(duration_ms), 3) AS total_ms,
       round(sum(duration_ms) / events, 5) AS ms_per_event,
       round(100 * sum(duration_ms) / sum(sum(duration_ms)) OVER (), 1) AS percent
FROM timings JOIN runs USING (run)
WHERE run = :run
GROUP BY node
ORDER BY total_ms DESC;
