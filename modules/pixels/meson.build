sources += files('calibration.c', 'conditions.c', 'geometry.c', 'hit_positions.c', 'pixel_clusters.c',
  'pixel_file.c', 'pixels.c', 'raw.c', 'unpacking.c')
