programs += ['chains', 'columns', 'commands', 'durability', 'failed_events', 'farm', 'format',
  'key_order', 'packed', 'query', 'report', 'store', 'streaming']
helpers += files('sample.c')
