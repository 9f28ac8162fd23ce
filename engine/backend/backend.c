#include "engine/backend/backend.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

bool has_gpu_driver(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver) dlclose(driver);
  return driver != NULL;
}

void *allocate_aligned(size_t bytes, size_t alignment) {
  enum { HUGE_PAGE = 2 << 20 };
  void *memory;
  if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : alignment, bytes)) return NULL;
  if (bytes >= HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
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
