kernels += files('observables.c', 'pairs.c', 'row_numbers.c', 'rows.c', 'surface.c')
