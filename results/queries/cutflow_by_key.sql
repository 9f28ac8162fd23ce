-- The cutflow for each key, such as each layer pair
SELECT node, key, step, cut, tested, passed, round(100.0 * passed / tested, 3) AS percent
FROM cutflow JOIN nodes USING (run, node)
WHERE run = :run AND key <> ''
ORDER BY position, key, step;
