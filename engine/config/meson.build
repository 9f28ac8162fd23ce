sources += files(
  'options.c',
  'params.c',
  'pipeline.c',
  'value.c',
  'yaml_read.c',
  'yaml_write.c',
)
