kernels += files('rechits.c', 'topo.c', 'hit_checks.c', 'layout.c', 'sharing.c', 'clusters.c', 'multi_depth.c')
