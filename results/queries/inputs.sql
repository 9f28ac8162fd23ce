-- The files that were read, with their hashes
SELECT path, rows, hash FROM inputs WHERE run = :run ORDER BY path;
