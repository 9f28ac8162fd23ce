programs += ['maths', 'random', 'simulator', 'scores', 'losses', 'pulls', 'reading', 'detectors',
  'identifiers']
helpers += files('checks.c')
