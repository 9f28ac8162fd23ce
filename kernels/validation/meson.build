kernels += files('losses.c', 'matching.c', 'scores.c', 'truth.c')
