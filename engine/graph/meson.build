sources += files(
  'build.c',
  'registry.c',
  'resolved.c',
  'setup.c',
  'source_keys.c',
  'stored.c',
  'wiring.c',
)
