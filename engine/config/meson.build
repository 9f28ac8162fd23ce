sources += files(
  'given.c',
  'include.c',
  'options.c',
  'params.c',
  'pipeline.c',
  'run_options.c',
  'value.c',
  'yaml_read.c',
  'yaml_write.c',
)
