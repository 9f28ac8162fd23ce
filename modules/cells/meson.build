sources += files('neighbours.c', 'showers.c', 'cluster_validation.c')
