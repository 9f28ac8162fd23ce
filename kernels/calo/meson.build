kernels += files('clusters.c', 'grow.c', 'maxima.c', 'moments.c', 'noise.c', 'regrowth.c', 'rims.c',
  'samplings.c', 'shares.c', 'signals.c')
