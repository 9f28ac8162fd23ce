-- The tables that event.sql reads and the run's graph can make, and whether the run stored each.
WITH made(module, table_name) AS (VALUES
  ('hits', 'hits'),
  ('selection', 'tracks'),
  ('selection', 'track_hits'),
  ('vertices', 'vertices'),
  ('grow', 'calo_clusters'),
  ('pf_clusters', 'pf_clusters'))
SELECT DISTINCT table_name, table_name IN (SELECT table_name FROM outputs WHERE run = :run) AS stored
FROM made JOIN nodes USING (module)
WHERE run = :run;
