sources += files(
  'database.c',
  'inserter.c',
  'layout.c',
  'output.c',
  'print.c',
  'schema.c',
  'sql.c',
  'store.c',
  'totals.c',
)
