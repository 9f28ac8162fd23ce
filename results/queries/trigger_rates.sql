-- The fraction of events that each filter accepts, and that no other does
WITH decided AS (
  SELECT node, accepted, sum(accepted) OVER (PARTITION BY event) AS n_accepting
  FROM decisions WHERE run = :run)
SELECT node, count(*) AS events, sum(accepted) AS accepted, avg(accepted) AS rate,
       sqrt(avg(accepted) * (1 - avg(accepted)) / count(*)) AS error,
       sum(accepted AND n_accepting = 1) AS accepted_alone
FROM decided
GROUP BY node
ORDER BY node;
