kernels += files('matching.c')
