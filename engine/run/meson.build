sources += files(
  'batch.c',
  'compute.c',
  'download.c',
  'host_buffers.c',
  'inspection.c',
  'job.c',
  'load.c',
  'machine.c',
  'preload.c',
  'scheduler.c',
  'session.c',
  'work.c',
)
