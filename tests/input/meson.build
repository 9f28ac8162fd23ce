programs += ['csv', 'dataset', 'npz']
helpers += files('sample.c')
