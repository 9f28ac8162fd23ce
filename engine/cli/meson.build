sources += files(
  'diff.c',
  'export.c',
  'list.c',
  'merge.c',
  'query.c',
  'report.c',
  'trace.c',
)
