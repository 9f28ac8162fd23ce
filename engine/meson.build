sources += files(
  'base/fail.c',
  'base/hash.c',
  'base/pool.c',
  'base/system.c',
  'base/text.c',
  'table.c',
)
subdir('cli')
subdir('input')
subdir('report')
subdir('store')
