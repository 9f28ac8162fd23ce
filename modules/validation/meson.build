sources += files('losses.c', 'validation.c')
