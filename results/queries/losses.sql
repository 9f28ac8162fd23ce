-- The missed reference particles, by the node, cut and layer pair that lost them
SELECT lost.node, lost_in.label AS lost_in, cut.label AS cut, pair.label AS pair,
       count(*) AS particles,
       round(100.0 * count(*) / sum(count(*)) OVER (PARTITION BY lost.node), 1) AS percent
FROM lost_particles AS lost
JOIN labels AS lost_in
  ON (lost_in.run, lost_in.node, lost_in.table_name, lost_in.column_name, lost_in.value)
   = (lost.run, lost.node, 'lost_particles', 'lost_in', lost.lost_in)
JOIN labels AS cut
  ON (cut.run, cut.node, cut.table_name, cut.column_name, cut.value)
   = (lost.run, lost.node, 'lost_particles', 'cut', lost.cut)
LEFT JOIN labels AS pair
  ON (pair.run, pair.node, pair.table_name, pair.column_name, pair.value)
   = (lost.run, lost.node, 'lost_particles', 'pair', lost.pair)
WHERE lost.run = :run
GROUP BY lost.node, lost.cut, lost.pair
ORDER BY lost.node, particles DESC, lost.cut, lost.pair;
