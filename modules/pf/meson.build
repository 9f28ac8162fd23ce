sources += files('tables.c', 'geometry.c', 'rechits.c', 'pf_topo.c', 'pf_clusters.c',
  'multi_depth.c')
