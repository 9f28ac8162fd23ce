sources += files('decision.c', 'filter.c')
