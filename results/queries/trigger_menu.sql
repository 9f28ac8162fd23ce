-- For each path of a menu: its rate in Hz, the rate that no other path has, and its cost
WITH RECURSIVE
graph AS (SELECT position, node, module, inputs FROM nodes WHERE run = :run),
setting AS (SELECT node, name, value FROM cuts WHERE run = :run AND key = ''),
wires(node, input) AS (
  SELECT a.node, b.node FROM graph AS a JOIN graph AS b
  ON instr(' ' || a.inputs || ' ', ' ' || b.node || ' ')),
decision AS (
  SELECT node, nullif(value, 0) AS input_rate FROM graph JOIN setting USING (node)
  WHERE module = 'decision' AND name = 'input_rate'),
-- The decisions that state an input rate; if none does, those that no other reads.
menus(menu, input_rate) AS (
  SELECT * FROM decision
  WHERE input_rate OR (NOT EXISTS (SELECT 1 FROM decision WHERE input_rate)
                       AND node NOT IN (SELECT input FROM wires JOIN decision USING (node)))),
paths(menu, path) AS (
  SELECT menu, input FROM menus JOIN wires ON node = menu UNION SELECT menu, menu FROM menus),
decided AS (
  SELECT menu, path, accepted, max(accepted AND path = menu) OVER one_event AS kept,
         sum(accepted AND path <> menu) OVER one_event AS n_accepting
  FROM paths JOIN decisions ON run = :run AND node = path
  WINDOW one_event AS (PARTITION BY menu, event)),
rates AS (
  SELECT menu, path, count(*) AS events, sum(accepted) AS accepted, avg(accepted) AS fraction,
         iif(path = menu, NULL, sum(accepted AND kept AND n_accepting = 1)) AS alone
  FROM decided GROUP BY menu, path),
needs(menu, path, node) AS (
  SELECT menu, path, path FROM paths
  UNION SELECT menu, path, input FROM needs JOIN (
    SELECT * FROM wires UNION SELECT node, value FROM setting WHERE name = 'when') USING (node)),
spent AS (
  SELECT node, sum(duration_ms) / events AS ms FROM timings JOIN runs USING (run)
  WHERE run = :run GROUP BY node),
costs AS (
  SELECT menu, path, total(ms) AS ms, total(ms) FILTER (WHERE n_needing = 1) AS own_ms
  FROM (SELECT *, sum(path <> menu) OVER (PARTITION BY menu, node) AS n_needing FROM needs)
  LEFT JOIN spent USING (node) GROUP BY menu, path)
SELECT menu, path,
       (SELECT CAST(value AS INTEGER) FROM setting JOIN decision USING (node)
        WHERE node = path AND name = 'prescale') AS prescale,
       accepted, alone, fraction, input_rate * fraction AS rate_hz,
       input_rate * sqrt(fraction * (1 - fraction) / events) AS error_hz,
       1.0 * input_rate * alone / events AS unique_hz,
       ms AS ms_per_event, iif(path = menu, NULL, own_ms) AS own_ms_per_event
FROM rates JOIN menus USING (menu) JOIN costs USING (menu, path) JOIN graph ON node = path
ORDER BY menu, position;
