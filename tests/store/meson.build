programs += ['chains', 'columns', 'commands', 'display', 'durability', 'failed_events', 'farm',
  'format', 'key_order', 'packed', 'query', 'report', 'store', 'streaming']
helpers += files('browser.c', 'sample.c')
