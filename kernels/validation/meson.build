kernels += files('completeness.c', 'losses.c', 'matching.c', 'scores.c', 'stops.c', 'truth.c')
