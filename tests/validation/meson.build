programs += ['maths', 'random', 'simulator', 'scores', 'losses', 'pulls', 'reading', 'detectors']
helpers += files('checks.c')
