-- The bins of every histogram of the module `observables`, with those below and above its range
SELECT node, name, axis, low, high, denominator AS entries, value, error
FROM metric_bins JOIN nodes USING (run, node)
WHERE run = :run AND module = 'observables'
ORDER BY metric_bins.position;
