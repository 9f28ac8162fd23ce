sources += files('neighbours.c')
