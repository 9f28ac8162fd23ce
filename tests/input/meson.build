programs += ['dataset']
helpers += files('sample.c')
