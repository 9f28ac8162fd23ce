sources += files('clusters.c', 'collisions.c', 'geometry.c', 'params.c', 'pixels.c',
  'raw.c', 'simulator.c', 'transport.c')
