kernels += files('matching.c', 'scores.c', 'truth.c')
