cli_sources += files(
  'client.c',
  'commands.c',
  'facts.c',
  'grid.c',
  'print.c',
  'progress.c',
  'spool.c',
  'tables.c',
)
