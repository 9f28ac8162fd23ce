sources += files(
  'arrow_output.c',
  'bursts.c',
  'description.c',
  'input_hashes.c',
  'recording.c',
  'sink.c',
)
