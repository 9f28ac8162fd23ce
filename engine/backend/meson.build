sources += files(
  'backend.c',
  'cpu.c',
  'gpu_memory.c',
)
cuda_sources += files('cuda.cu', 'gpu_memory_cuda.cu')
