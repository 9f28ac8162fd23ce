kernels += files('matching.c', 'numbering.c')
