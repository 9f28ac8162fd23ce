programs += ['chains', 'commands', 'durability', 'failed_events', 'format', 'packed', 'query',
  'report', 'store', 'streaming']
helpers += files('sample.c')
