programs += ['runs', 'hosts']
helpers += files('lines.c', '../../examples/host/events.c', '../../examples/host/loop.c')
