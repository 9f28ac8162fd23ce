kernels += files('rechits.c', 'topo.c', 'layout.c', 'sharing.c', 'clusters.c', 'multi_depth.c')
