programs += ['chains', 'commands', 'durability', 'format', 'packed', 'query', 'report', 'store']
helpers += files('sample.c')
