sources += files('cell_numbers.c', 'neighbours.c', 'showers.c', 'cluster_validation.c')
