programs += ['grow', 'split', 'moments', 'conditions', 'members', 'faults', 'reference', 'plugin']
helpers += files('grid.c')
