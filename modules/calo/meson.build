sources += files('cell_loading.c', 'cells.c', 'clusters.c', 'entrances.c', 'geometry.c', 'grow.c', 'kinematics.c',
  'members.c', 'moment_plan.c', 'moments.c', 'neighbours.c', 'noise.c', 'split.c', 'tables.c')
