sources += files(
  'allowance.c',
  'build_id.c',
  'crew.c',
  'escape.c',
  'fail.c',
  'file_hash.c',
  'hash.c',
  'log.c',
  'own_pool.c',
  'pool.c',
  'system.c',
  'table.c',
  'text.c',
  'threads.c',
  'warnings.c',
)
avx2_sources += files('hash_avx2.c')
