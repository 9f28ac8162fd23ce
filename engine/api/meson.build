sources += files(
  'call.c',
  'context.c',
  'result.c',
)
