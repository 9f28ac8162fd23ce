programs += ['query', 'store']
helpers += files('sample.c')
