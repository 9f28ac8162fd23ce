sources += files('field.c', 'follow.c', 'refit.c', 'resolve.c', 'search.c', 'tracker.c',
  'unused_hits.c')
