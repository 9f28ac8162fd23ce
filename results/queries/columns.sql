-- The stored tables' columns, with unit and meaning
SELECT table_name, node, name, type, unit, meaning
FROM output_columns
WHERE run = :run
ORDER BY table_name, node, position;
