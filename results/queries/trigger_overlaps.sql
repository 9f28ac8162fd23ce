-- For each two filters, the events that both accept and that either does
SELECT a.node AS first, b.node AS second, sum(a.accepted AND b.accepted) AS both,
       sum(a.accepted OR b.accepted) AS either,
       1.0 * sum(a.accepted AND b.accepted) / sum(a.accepted) AS share_of_first,
       1.0 * sum(a.accepted AND b.accepted) / sum(b.accepted) AS share_of_second
FROM decisions a JOIN decisions b USING (run, event)
WHERE run = :run AND a.node < b.node
GROUP BY a.node, b.node;
