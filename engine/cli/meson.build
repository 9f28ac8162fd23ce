sources += files(
  'list.c',
  'query.c',
)
