sources += files('validation.c')
