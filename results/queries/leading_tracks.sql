-- The 20 high-purity tracks of highest pt (GeV, cm)
SELECT node, event, track, pt, eta, phi, charge, tip, zip, n_hits, chi2, vertex
FROM tracks
WHERE run = :run AND quality = 6
ORDER BY pt DESC
LIMIT 20;
