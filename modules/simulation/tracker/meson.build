sources += files('clusters.c', 'collisions.c', 'geometry.c', 'params.c', 'simulator.c',
  'transport.c')
