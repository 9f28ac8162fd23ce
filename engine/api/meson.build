sources += files(
  'call.c',
  'context.c',
  'flow.c',
  'pipeline.c',
  'plugins.c',
  'result.c',
  'run.c',
)
