sources += files('hit_files.c', 'tables.c')
subdir('simulator')
