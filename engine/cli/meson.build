cli_sources += files(
  'client.c',
  'commands.c',
  'facts.c',
  'grid.c',
  'print.c',
  'program.c',
  'progress.c',
  'spool.c',
  'tables.c',
)
