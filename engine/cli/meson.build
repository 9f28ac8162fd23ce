sources += files(
  'bench.c',
  'diff.c',
  'export.c',
  'inspect.c',
  'merge.c',
  'query.c',
  'report.c',
  'run.c',
  'run_options.c',
  'summary.c',
  'trace.c',
  'verify.c',
)
