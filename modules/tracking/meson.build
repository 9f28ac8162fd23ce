sources += files('doublets.c', 'fishbone.c', 'fit.c', 'hit_files.c', 'hit_geometry.c',
  'hit_inspection.c', 'hit_loading.c', 'hit_location.c', 'hit_order.c', 'hit_truth.c', 'hits.c', 'layers.c',
  'links.c', 'ntuplets.c', 'phi_bins.c', 'selection.c', 'starts.c', 'usage.c', 'vertices.c')
