sources += files(
  'backend.c',
  'cpu.c',
)
cuda_sources += files('cuda.cu')
