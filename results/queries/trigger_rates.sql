-- The fraction of events that each filter or decision accepts, and the events that no other filter does
WITH decided AS (
  SELECT node, accepted, module <> 'decision' AS is_filter,
         sum(accepted AND module <> 'decision') OVER (PARTITION BY event) AS n_accepting
  FROM decisions JOIN nodes USING (run, node) WHERE run = :run)
SELECT node, count(*) AS events, sum(accepted) AS accepted, avg(accepted) AS rate,
       sqrt(avg(accepted) * (1 - avg(accepted)) / count(*)) AS error,
       sum(accepted AND n_accepting = 1) FILTER (WHERE is_filter) AS accepted_alone
FROM decided
GROUP BY node
ORDER BY node;
