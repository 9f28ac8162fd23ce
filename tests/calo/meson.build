programs += ['grow', 'split', 'moments', 'conditions', 'members', 'faults', 'reference']
helpers += files('grid.c')
