-- Headline figures against truth, such as efficiency and fake rate
SELECT node, name, value, error, unit, denominator AS entries
FROM metrics
WHERE run = :run
ORDER BY position;
