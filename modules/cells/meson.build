sources += files('neighbours.c', 'showers.c', 'simulated_cells.c', 'simulation.c',
  'cluster_validation.c')
