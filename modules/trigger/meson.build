sources += files('filter.c')
