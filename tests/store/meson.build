programs += ['commands', 'durability', 'format', 'packed', 'query', 'store']
helpers += files('sample.c')
