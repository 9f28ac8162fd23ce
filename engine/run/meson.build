sources += files(
  'batch.c',
  'buffers.c',
  'compute.c',
  'download.c',
  'gating.c',
  'inspection.c',
  'job.c',
  'load.c',
  'load_calls.c',
  'load_columns.c',
  'machine.c',
  'pilot.c',
  'preload.c',
  'scheduler.c',
  'session.c',
  'work.c',
)
kernels += files('conversion.c', 'result_columns.c')
