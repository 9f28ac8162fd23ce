-- The distributions to plot, in their order. Ranges come from the data; units and meanings from
-- the database. `selection` is SQL. Those that are not `shown` wait behind a click.
WITH wanted(table_name, name, selection, logarithmic) AS (VALUES
  ('tracks', 'pt', 'quality = 6', 1),
  ('tracks', 'eta', 'quality = 6', 0),
  ('tracks', 'phi', 'quality = 6', 0),
  ('tracks', 'tip', 'quality = 6', 0),
  ('tracks', 'zip', 'quality = 6', 0),
  ('tracks', 'chi2', 'quality = 6', 0),
  ('tracks', 'n_hits', 'quality = 6', 0),
  ('tracks', 'quality', NULL, 0),
  ('reference_particles', 'true_hits', NULL, 0),
  ('reference_particles', 'found_hits', NULL, 0),
  ('reference_particles', 'holes', 'holes >= 0', 0),
  ('reference_particles', 'layers_cut_off', 'layers_cut_off >= 0', 0),
  ('vertices', 'z', NULL, 0),
  ('vertices', 'error', NULL, 1),
  ('vertices', 'ndof', NULL, 0),
  ('vertices', 'sum_pt2', NULL, 1),
  ('calo_clusters', 'et', 'et > 0', 1),
  ('calo_clusters', 'eta', NULL, 0),
  ('calo_clusters', 'phi', NULL, 0),
  ('calo_clusters', 'n_cells', NULL, 0),
  ('calo_clusters', 'center_lambda', 'et > 0', 0),
  ('calo_clusters', 'second_r', 'et > 0', 1),
  ('calo_clusters', 'lateral', 'et > 0', 0),
  ('calo_clusters', 'isolation', 'et > 0', 0),
  ('calo_cells', 'weight', NULL, 0),
  ('pf_clusters', 'energy', NULL, 1),
  ('pf_clusters', 'eta', NULL, 0),
  ('pf_clusters', 'phi', NULL, 0),
  ('pf_clusters', 'depth', NULL, 0),
  ('pf_fractions', 'fraction', NULL, 0)),
ranked AS (SELECT *, row_number() OVER () AS rank FROM wanted),
stored AS (SELECT * FROM output_columns WHERE run = :run GROUP BY table_name, name)
SELECT table_name, name, iif(rank, selection, 'et > 0') AS selection,
       coalesce(logarithmic, name GLOB '*_dens' OR name GLOB 'second_*') AS logarithmic,
       rank IS NOT NULL AS shown
FROM stored LEFT JOIN ranked USING (table_name, name)
WHERE rank OR (table_name = 'calo_clusters' AND type GLOB 'float*')
ORDER BY rank NULLS LAST, position;
