sources += files('neighbours.c', 'showers.c')
