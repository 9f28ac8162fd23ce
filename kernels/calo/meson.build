kernels += files('clusters.c', 'grow.c', 'moments.c', 'noise.c', 'samplings.c', 'split.c')
