-- Track resolutions as half the central 68% interval of the residuals, which tails do not widen
WITH matched AS (SELECT * FROM reference_particles WHERE run = :run AND track IS NOT NULL),
residuals(node, quantity, unit, residual) AS (
  SELECT node, 'pt', 'relative', pt_residual FROM matched UNION ALL
  SELECT node, 'eta', '', eta_residual FROM matched UNION ALL
  SELECT node, 'phi', 'rad', phi_residual FROM matched UNION ALL
  SELECT node, 'tip', 'cm', tip_residual FROM matched UNION ALL
  SELECT node, 'zip', 'cm', zip_residual FROM matched),
ranked AS (
  SELECT *, cume_dist() OVER (PARTITION BY node, quantity ORDER BY residual) AS share
  FROM residuals)
SELECT node, quantity, count(*) AS tracks,
       round(min(residual) FILTER (WHERE share >= 0.5), 6) AS median,
       round((min(residual) FILTER (WHERE share >= 0.8413)
              - min(residual) FILTER (WHERE share >= 0.1587)) / 2, 6) AS resolution,
       unit
FROM ranked
GROUP BY node, quantity;
