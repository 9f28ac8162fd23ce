kernels += files('row_numbers.c')
