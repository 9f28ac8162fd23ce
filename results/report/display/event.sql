-- What the display knows of one event, in the form of run.sql. Energies are in GeV. Identifiers of
-- 64 bits are text. The table cell_places exists only where the event was computed again.

-- name: about
SELECT status, message FROM events WHERE run = :run AND event = :event;

-- name: keys
SELECT name, CAST(value AS TEXT) AS value FROM event_keys
WHERE run = :run AND event = :event ORDER BY position;

-- name: decisions
SELECT node, accepted FROM decisions JOIN nodes USING (run, node)
WHERE run = :run AND event = :event ORDER BY position;

-- name: hits
SELECT node, hit, layer, x, y, z FROM hits WHERE run = :run AND event = :event;

-- name: tracks
SELECT node, track, pt, eta, phi, tip, zip, charge, chi2, n_hits FROM tracks
WHERE run = :run AND event = :event AND quality = 6;

-- name: track_hits
SELECT node, track, group_concat(hit) AS hits FROM track_hits
WHERE run = :run AND event = :event GROUP BY node, track;

-- name: track_vertices
SELECT node, track, vertex FROM tracks
WHERE run = :run AND event = :event AND vertex IS NOT NULL;

-- name: vertices
SELECT node, vertex, z, error, ndof + 1 AS n_tracks, sum_pt2 FROM vertices
WHERE run = :run AND event = :event;

-- name: calo_clusters
SELECT node, cluster, energy / 1000 AS energy, et / 1000 AS et, eta, phi FROM calo_clusters
WHERE run = :run AND event = :event;

-- name: calo_shares
SELECT node, cluster, CAST(cell AS TEXT) AS cell, weight AS share FROM calo_cells
WHERE run = :run AND event = :event;

-- name: calo_cells
SELECT node, CAST(cell AS TEXT) AS cell, energy / 1000 AS energy, layer, eta, phi, eta_width, phi_width
FROM calo_readout CROSS JOIN cell_places USING (node, cell)
WHERE run = :run AND event = :event
  AND +cell IN (SELECT cell FROM calo_cells WHERE run = :run AND event = :event);

-- name: pf_clusters
SELECT node, cluster, energy, energy / cosh(eta) AS et, eta, phi FROM pf_clusters
WHERE run = :run AND event = :event;

-- name: pf_shares
SELECT node, cluster, CAST(cell AS TEXT) AS cell, fraction AS share FROM pf_fractions
WHERE run = :run AND event = :event;

-- name: pf_cells
SELECT node, CAST(cell AS TEXT) AS cell, energy, layer, eta, phi, eta_width, phi_width
FROM pf_rechits CROSS JOIN cell_places USING (node, cell)
WHERE run = :run AND event = :event;

-- name: jets
SELECT * FROM jets WHERE run = :run AND event = :event;
