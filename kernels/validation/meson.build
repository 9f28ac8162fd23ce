kernels += files('completeness.c', 'losses.c', 'matching.c', 'scores.c', 'truth.c')
