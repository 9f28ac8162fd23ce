-- How many candidates each cut tested and passed, summed over keys such as layer pairs
SELECT node, step, cut, sum(tested) AS tested, sum(passed) AS passed,
       round(100.0 * sum(passed) / sum(tested), 3) AS percent
FROM cutflow JOIN nodes USING (run, node)
WHERE run = :run
GROUP BY position, step
ORDER BY position, step;
