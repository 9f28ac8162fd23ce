-- Every counter of every node, in total and per event
SELECT node, name, sum(value) AS total, avg(value) AS per_event, max(value) AS most
FROM counts JOIN nodes USING (run, node)
WHERE run = :run
GROUP BY position, name
ORDER BY position, name <> 'rows', name;
