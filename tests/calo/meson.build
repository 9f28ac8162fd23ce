programs += ['grow', 'split', 'moments', 'conditions', 'members', 'geometry', 'faults', 'reference', 'plugin']
helpers += files('grid.c')
