programs += ['maths', 'random', 'simulator', 'scores', 'losses', 'pulls', 'detectors']
helpers += files('checks.c')
