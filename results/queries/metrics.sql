-- Headline figures, such as efficiency and fake rate against truth, and observables
SELECT node, name, value, error, unit, denominator AS entries
FROM metrics
WHERE run = :run
ORDER BY position;
