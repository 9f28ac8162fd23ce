-- What the page knows of each run. Each query becomes an array of objects under its name; one that
-- needs a table or column that was not stored gives an empty array. A name with nothing under it
-- stands for the query of that name in results/queries.

-- name: about
SELECT run, pipeline, label, status, message, started, backend, device, host, version, events,
       failed_events, wall_s, output_hash, storage, config,
       options GLOB '*simulate:*' AS simulated
FROM runs WHERE run = :run;

-- name: code
SELECT name, version, hash FROM code WHERE run = :run ORDER BY name <> 'recoflow', name, hash;

-- name: nodes
SELECT node, module, inputs FROM nodes WHERE run = :run ORDER BY position;

-- name: rows
SELECT node, avg(value) AS per_event FROM counts WHERE run = :run AND name = 'rows' GROUP BY node;

-- name: timing
SELECT node, sum(duration_ms) / events AS ms FROM timings JOIN runs USING (run)
WHERE run = :run GROUP BY node;

-- name: cuts
SELECT node, name, key, value, unit FROM cuts LEFT JOIN nodes USING (run, node)
WHERE run = :run ORDER BY position, node, name, iif(key GLOB '[0-9]*', key + 0, NULL), key;

-- name: cutflow
SELECT node, key, cut, tested, passed FROM cutflow JOIN nodes USING (run, node)
WHERE run = :run ORDER BY nodes.position, step, key;

-- name: metrics
SELECT node, name, value, error, unit, kind FROM metrics
WHERE run = :run AND value IS NOT NULL ORDER BY position;

-- name: bins
SELECT node, name, axis, low, high, value, error, unit, kind FROM metric_bins
WHERE run = :run ORDER BY position;

-- name: losses

-- name: failed
SELECT CAST(event AS TEXT) AS event, input, message FROM events
WHERE run = :run AND status = 'failed' ORDER BY events.event LIMIT 100;

-- name: warnings
SELECT node, message FROM warnings WHERE run = :run;

-- name: decisions
SELECT node, count(*) AS events, sum(accepted) AS accepted FROM decisions
WHERE run = :run GROUP BY node;

-- name: trigger_menu

-- name: scan
SELECT run, scan, point, parameter, value FROM scan_points
WHERE scan = (SELECT scan FROM scan_points WHERE run = :run) ORDER BY point;

-- name: tune
SELECT run, tune, point, sample, pareto, chosen FROM tune_points
WHERE tune = (SELECT tune FROM tune_points WHERE run = :run) ORDER BY run;

-- name: point_metrics
SELECT run, node, name, value, error, unit FROM metrics
WHERE value IS NOT NULL AND run IN (
  SELECT run FROM scan_points WHERE scan = (SELECT scan FROM scan_points WHERE run = :run)
  UNION SELECT run FROM tune_points WHERE tune = (SELECT tune FROM tune_points WHERE run = :run))
ORDER BY run, position;

-- name: point_rows
SELECT run, node, 'rows' AS name, avg(value) AS value, 'per event' AS unit FROM counts
WHERE name = 'rows' AND run IN (
  SELECT run FROM scan_points WHERE scan = (SELECT scan FROM scan_points WHERE run = :run))
GROUP BY run, node;
