sources += files(
  'fail.c',
  'file_hash.c',
  'hash.c',
  'pool.c',
  'system.c',
  'table.c',
  'text.c',
)
