sources += files(
  'batch.c',
  'compute.c',
  'download.c',
  'load.c',
  'machine.c',
  'preload.c',
  'scheduler.c',
  'session.c',
  'work.c',
)
