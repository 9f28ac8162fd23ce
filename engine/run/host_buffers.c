#include "engine/run/host_buffers.h"

#include <pthread.h>
#include <stdlib.h>

#include "recoflow/fail.h"

enum { SMALLEST_CLASS = 16, SIZE_CLASSES = 64 }; // a buffer has 2^class bytes

typedef struct Buffer {
  HostBuffers *owner;
  HostKind kind;
  int size_class;
  void *memory;
  struct Buffer *next; // among the free ones of its kind and size
} Buffer;

struct HostBuffers {
  Backend backend;
  bool poison;
  pthread_mutex_t lock; // for what follows
  bool closed;
  int64_t n_users; // the pool, and each buffer that is out
  Buffer *free[N_HOST_KINDS][SIZE_CLASSES];
};

static void destroy(Buffer *buffer) {
  const Backend *backend = &buffer->owner->backend;
  if (buffer->kind == HOST_PINNED)
    backend->release_host(backend, buffer->memory);
  else
    free(buffer->memory);
  free(buffer);
}

// The caller holds the lock.
static void leave(HostBuffers *buffers) {
  const bool last = --buffers->n_users == 0;
  pthread_mutex_unlock(&buffers->lock);
  if (last) free(buffers);
}

static void close_buffers(void *context) {
  HostBuffers *buffers = context;
  pthread_mutex_lock(&buffers->lock);
  buffers->closed = true;
  for (int kind = 0; kind < N_HOST_KINDS; kind++)
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++)
      for (Buffer *buffer = buffers->free[kind][size_class], *next; buffer; buffer = next) {
        next = buffer->next;
        destroy(buffer);
      }
  leave(buffers);
}

HostBuffers *host_buffers_new(RfPool *pool, const Backend *backend, bool poison) {
  HostBuffers *buffers = malloc(sizeof *buffers);
  if (!buffers) rf_fail(RF_FAILED, "out of host memory");
  *buffers = (HostBuffers){*backend, poison, PTHREAD_MUTEX_INITIALIZER, .n_users = 1};
  rf_pool_defer(pool, close_buffers, buffers);
  return buffers;
}

static void give_back(void *context) {
  Buffer *buffer = context;
  HostBuffers *buffers = buffer->owner;
  pthread_mutex_lock(&buffers->lock);
  if (buffers->closed) {
    destroy(buffer);
  } else {
    buffer->next = buffers->free[buffer->kind][buffer->size_class];
    buffers->free[buffer->kind][buffer->size_class] = buffer;
  }
  leave(buffers);
}

static Buffer *new_buffer(HostBuffers *buffers, HostKind kind, int size_class) {
  const Backend *backend = &buffers->backend;
  const size_t size = (size_t)1 << size_class;
  Buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) return NULL;
  *buffer =
      (Buffer){buffers, kind, size_class,
               kind == HOST_PINNED ? backend->allocate_host(backend, size) : malloc(size), NULL};
  if (buffer->memory) return buffer;
  free(buffer);
  return NULL;
}

void *host_buffer(RfPool *pool, HostBuffers *buffers, HostKind kind, size_t bytes) {
  int size_class = SMALLEST_CLASS;
  while (((size_t)1 << size_class) < bytes) size_class++;
  pthread_mutex_lock(&buffers->lock);
  Buffer *buffer = buffers->free[kind][size_class];
  if (buffer) buffers->free[kind][size_class] = buffer->next;
  buffers->n_users++;
  pthread_mutex_unlock(&buffers->lock);
  if (!buffer) buffer = new_buffer(buffers, kind, size_class);
  if (!buffer) {
    pthread_mutex_lock(&buffers->lock);
    leave(buffers);
    rf_fail(RF_FAILED, "out of host memory for a batch (%zu bytes); try a smaller --batch", bytes);
  }
  rf_pool_defer(pool, give_back, buffer);
  if (buffers->poison) memset(buffer->memory, POISON, bytes);
  return buffer->memory;
}
