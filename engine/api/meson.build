sources += files(
  'call.c',
  'command.c',
  'context.c',
  'flow.c',
  'pipeline.c',
  'plugins.c',
  'record.c',
  'result.c',
  'run.c',
  'tables.c',
)
