programs += ['reference', 'rules', 'stress', 'input', 'simulation', 'cells']
helpers += files('grid.c')
