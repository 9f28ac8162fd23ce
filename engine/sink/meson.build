sources += files(
  'description.c',
  'input_hashes.c',
  'recording.c',
)
