sources += files('jets.c', 'missing_et.c', 'particles.c', 'pileup.c')
