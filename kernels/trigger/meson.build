kernels += files('decision.c', 'filter.c')
