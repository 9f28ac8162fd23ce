-- The tables that event.sql reads and the run's graph can make; whether the run stored each; and
-- whether perhaps only in part, since an entry of `store` with `table:` has `when` or `columns`.
-- The rows of calo_readout and pf_rechits need places, which only the geometry has.
WITH made(module, table_name, needs_geometry) AS (VALUES
  ('hits', 'hits', 0),
  ('hit_positions', 'hits', 0),
  ('selection', 'tracks', 0),
  ('selection', 'track_hits', 0),
  ('vertices', 'vertices', 0),
  ('cells', 'calo_readout', 1),
  ('grow', 'calo_clusters', 0),
  ('grow', 'calo_cells', 1),
  ('kinematics', 'calo_clusters', 0),
  ('kinematics', 'calo_cells', 1),
  ('rechits', 'pf_rechits', 1),
  ('pf_clusters', 'pf_clusters', 0),
  ('pf_clusters', 'pf_fractions', 1),
  ('jets', 'jets', 0)),
stored AS (SELECT table_name, count(*) AS n_nodes FROM outputs
           WHERE run = :run AND storage <> 'none' GROUP BY table_name)
SELECT table_name,
       -- Each node of a module has its table to store, but several passes make one of tracks.
       n_nodes >= iif(module = 'selection', 1, count(*)) AND NOT needs_geometry AS stored,
       n_nodes AND config GLOB '*store:*table:*' AS partial
FROM made JOIN nodes USING (module) JOIN runs USING (run) LEFT JOIN stored USING (table_name)
WHERE run = :run GROUP BY table_name;
