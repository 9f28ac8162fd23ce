programs += ['chains', 'columns', 'commands', 'durability', 'failed_events', 'farm', 'format',
  'packed', 'query', 'report', 'store', 'streaming']
helpers += files('sample.c')
