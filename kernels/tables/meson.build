kernels += files('row_numbers.c', 'rows.c')
