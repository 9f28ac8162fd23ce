sources += files(
  'call.c',
  'command.c',
  'context.c',
  'flow.c',
  'pipeline.c',
  'plugins.c',
  'result.c',
  'run.c',
)
