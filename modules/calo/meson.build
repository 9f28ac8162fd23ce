sources += files('cells.c', 'clusters.c', 'entrances.c', 'geometry.c', 'grow.c', 'kinematics.c',
  'links.c', 'members.c', 'moment_plan.c', 'moments.c', 'noise.c', 'split.c')
