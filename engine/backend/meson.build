sources += files(
  'cpu.c',
)
cuda_sources += files('cuda.cu')
