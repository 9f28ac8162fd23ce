programs += ['chains', 'commands', 'durability', 'failed_events', 'farm', 'format', 'packed',
  'query', 'report', 'store', 'streaming']
helpers += files('sample.c')
