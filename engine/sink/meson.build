sources += files(
  'arrow_output.c',
  'bursts.c',
  'description.c',
  'empty_nodes.c',
  'flat_tables.c',
  'keeping.c',
  'recording.c',
  'sink.c',
)
