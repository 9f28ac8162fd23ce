kernels += files('follow.c', 'grid.c', 'refit.c', 'resolve.c', 'unused.c')
