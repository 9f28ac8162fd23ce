kernels += files('doublets.c', 'fishbone.c', 'fit_columns.c', 'hits.c', 'link_search.c',
  'links.c', 'ntuplets.c', 'offsets.c', 'selection.c', 'usage.c', 'vertices.c')
cpu_kernels += files('doublet_list_cpu.c', 'fit_cpu.c', 'phi_bins_cpu.c')
cuda_sources += files('doublet_list_cuda.cu', 'fit_cuda.cu', 'phi_bins_cuda.cu')
kernels += files('hit_checks.c', 'hit_order.c')
cpu_kernels += files('hit_sort_cpu.c')
cuda_sources += files('hit_sort_cuda.cu')
