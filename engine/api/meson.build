sources += files(
  'call.c',
  'context.c',
  'plugins.c',
  'result.c',
)
