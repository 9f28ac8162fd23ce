-- Particle-flow clusters by depth: number, energy (GeV) and rounds of energy sharing
SELECT node, depth, count(*) AS clusters, sum(energy) AS energy, avg(energy) AS mean_energy,
       avg(iterations) AS mean_iterations, max(iterations) AS most_iterations
FROM pf_clusters
WHERE run = :run
GROUP BY node, depth;
