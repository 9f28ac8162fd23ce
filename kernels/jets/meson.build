kernels += files('clustering.c', 'jets.c', 'particles.c', 'pileup.c')
