kernels += files('calibration.c', 'clustering.c', 'entry.c', 'positions.c', 'unpacking.c')
