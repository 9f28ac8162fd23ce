programs += ['commands', 'packed', 'query', 'store']
helpers += files('sample.c')
