programs += ['maths', 'random', 'simulator', 'scores', 'losses', 'pulls', 'reading', 'detectors', 'propose',
  'identifiers']
helpers += files('checks.c')
