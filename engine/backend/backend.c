#include "engine/backend/backend.h"

#include <dlfcn.h>

bool has_gpu_driver(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver) dlclose(driver);
  return driver != NULL;
}

typedef struct {
  const Backend *backend;
  void *memory;
} Allocation;

static void release(void *context) {
  const Allocation *allocation = context;
  if (allocation->memory) allocation->backend->release(allocation->backend, allocation->memory);
}

void *backend_allocate(RfPool *pool, const Backend *backend, size_t bytes) {
  Allocation *allocation = NEW(pool, Allocation, 1);
  allocation->backend = backend;
  rf_pool_defer(pool, release, allocation);
  return allocation->memory = backend->allocate(backend, bytes ? bytes : 1);
}
