-- What the event display draws, in the form of run.sql.

-- name: hits
SELECT node, hit, round(x, 3) AS x, round(y, 3) AS y, round(z, 3) AS z FROM hits
WHERE run = :run AND event = :event;

-- name: tracks
SELECT node, track, round(pt, 3) AS pt, round(eta, 3) AS eta, round(phi, 3) AS phi,
       round(tip, 3) AS tip, round(zip, 3) AS zip, vertex,
       (SELECT group_concat(hit) FROM track_hits h
        WHERE (h.run, h.node, h.event, h.track) = (t.run, t.node, t.event, t.track)) AS hits
FROM tracks t WHERE run = :run AND event = :event AND quality = 6;

-- name: vertices
SELECT node, vertex, round(z, 4) AS z FROM vertices WHERE run = :run AND event = :event;

-- name: calo_clusters
SELECT node, cluster, round(et / 1000, 3) AS et, round(eta, 3) AS eta, round(phi, 3) AS phi
FROM calo_clusters WHERE run = :run AND event = :event;

-- name: pf_clusters
SELECT node, cluster, round(energy / cosh(eta), 3) AS et, round(eta, 3) AS eta,
       round(phi, 3) AS phi
FROM pf_clusters WHERE run = :run AND event = :event;
