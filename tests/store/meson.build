programs += ['chains', 'commands', 'durability', 'format', 'packed', 'query', 'report', 'store',
  'streaming']
helpers += files('sample.c')
