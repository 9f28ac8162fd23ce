-- Each missed reference particle, with the node, cut and layer pair that lost it
SELECT lost.node, lost.event, lost.particle, round(pt, 3) AS pt, round(eta, 3) AS eta,
       round(phi, 3) AS phi, n_layers,
       lost_in.label AS lost_in, cut.label AS cut, pair.label AS pair
FROM lost_particles AS lost
JOIN nodes ON (nodes.run, nodes.node) = (lost.run, lost.node)
JOIN reference_particles AS truth
  ON (truth.run, truth.event, truth.particle) = (lost.run, lost.event, lost.particle)
 AND instr(' ' || nodes.inputs || ' ', ' ' || truth.node || ' ')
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
ORDER BY lost.node, lost.event, lost.particle;
