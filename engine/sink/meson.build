sources += files(
  'arrow_output.c',
  'bursts.c',
  'description.c',
  'empty_nodes.c',
  'input_hashes.c',
  'keeping.c',
  'recording.c',
  'sink.c',
)
