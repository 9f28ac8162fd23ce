sources += files(
  'build_id.c',
  'escape.c',
  'fail.c',
  'file_hash.c',
  'hash.c',
  'log.c',
  'pool.c',
  'system.c',
  'table.c',
  'text.c',
  'threads.c',
  'warnings.c',
)
