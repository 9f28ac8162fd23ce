cli_sources += files(
  'client.c',
  'commands.c',
  'facts.c',
  'print.c',
  'progress.c',
  'tables.c',
)
