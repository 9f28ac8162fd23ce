sources += files(
  'call.c',
  'context.c',
)
