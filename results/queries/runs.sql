-- Every run, with its status, rate and output hash
SELECT run, pipeline, label, status, started, backend, events, failed_events,
       round(events / wall_s, 1) AS events_per_s, substr(output_hash, 1, 12) AS output_hash
FROM runs
ORDER BY run;
