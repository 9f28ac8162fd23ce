sources += files('geometry.c', 'showers.c', 'calo_tables.c', 'pf_tables.c')
