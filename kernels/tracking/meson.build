kernels += files('doublets.c', 'fishbone.c', 'fit_columns.c', 'hit_checks.c', 'hit_order.c',
  'hits.c', 'links.c', 'ntuplets.c', 'offsets.c', 'selection.c', 'usage.c', 'vertices.c')
cpu_kernels += files('doublet_list_cpu.c', 'fit_cpu.c', 'hit_sort_cpu.c', 'link_search_cpu.c',
  'phi_bins_cpu.c')
cuda_sources += files('doublet_list_cuda.cu', 'fit_cuda.cu', 'hit_sort_cuda.cu',
  'link_search_cuda.cu', 'phi_bins_cuda.cu')
