-- Every parameter in force, defaults included
SELECT node, name, key, value, unit
FROM cuts LEFT JOIN nodes USING (run, node)
WHERE run = :run
ORDER BY position, node, name, iif(key GLOB '[0-9]*', key + 0, NULL), key;
