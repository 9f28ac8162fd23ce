kernels += files('filter.c')
