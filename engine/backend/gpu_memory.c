#include "engine/backend/gpu_memory.h"

#include <dlfcn.h>
#include <link.h>

static int is_driver(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  return strstr(library->dlpi_name, "/libcuda.so") != NULL;
}

// A process that has not loaded the driver has no memory on a GPU. dlopen() alone would search the
// disk for it.
int gpu_holding(const void *memory) {
  enum { MEMORY_TYPE = 2, DEVICE_ORDINAL = 9, DEVICE_MEMORY = 2 }; // from cuda.h
  void *driver =
      !dl_iterate_phdr(is_driver, NULL) ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!driver) return NO_GPU;
  int (*describe)(unsigned count, const int *attributes, void **answers, const void *memory);
  *(void **)&describe = dlsym(driver, "cuPointerGetAttributes");
  int type = 0, gpu = NO_GPU;
  describe(2, (const int[]){MEMORY_TYPE, DEVICE_ORDINAL}, (void *[]){&type, &gpu}, memory);
  dlclose(driver);
  return type == DEVICE_MEMORY ? gpu : NO_GPU;
}

#ifndef HAVE_CUDA
const char *gpu_await(int gpu, const void *event) {
  (void)gpu, (void)event;
  return "this recoflow was built without CUDA";
}

const char *gpu_read(int gpu, void *host, const void *memory, size_t bytes) {
  (void)host, (void)memory, (void)bytes;
  return gpu_await(gpu, NULL);
}

const char *gpu_find_changes(int gpu, const void *values, int size, int64_t count,
                             ValueChange *changes, int64_t *n_changes) {
  (void)values, (void)size, (void)count, (void)changes;
  *n_changes = 0;
  return gpu_await(gpu, NULL);
}
#endif
