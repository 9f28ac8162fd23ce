sources += files(
  'build.c',
  'constants.c',
  'descriptor.c',
  'lookup.c',
  'module_checks.c',
  'ports.c',
  'registry.c',
  'resolved.c',
  'setup.c',
  'source_keys.c',
  'stored.c',
  'wiring.c',
)
