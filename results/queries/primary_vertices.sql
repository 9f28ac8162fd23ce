-- Each event's primary vertex (cm, GeV^2), and its number of vertices
SELECT node, event, z, error, ndof + 1 AS tracks, sum_pt2, n_vertices
FROM (SELECT *, count(*) OVER (PARTITION BY node, event) AS n_vertices
      FROM vertices WHERE run = :run)
WHERE vertex = 0
ORDER BY node, event;
