-- The true doublets and triplets of reference particles that each cut removes, by layer pair
SELECT node, CASE WHEN instr(key, ' + ') THEN 'triplets' ELSE 'doublets' END AS kind,
       key AS pairs, cut, tested, tested - passed AS lost,
       round(100.0 * (tested - passed) / tested, 2) AS percent
FROM cutflow JOIN nodes USING (run, node)
WHERE run = :run AND module = 'losses' AND passed < tested
ORDER BY node, kind, key, step;
