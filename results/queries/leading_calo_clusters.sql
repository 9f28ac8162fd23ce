-- The 20 topological clusters of highest transverse energy (MeV)
SELECT node, event, cluster, et, energy, eta, phi, n_cells, seed_cell
FROM calo_clusters
WHERE run = :run
ORDER BY et DESC
LIMIT 20;
