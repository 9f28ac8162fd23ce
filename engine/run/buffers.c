#include "engine/run/buffers.h"

#include <pthread.h>
#include <stdlib.h>

#include "recoflow/fail.h"

// Sizes double every four classes.
enum { SMALLEST_BYTES = 1 << 16, CLASSES_TO_DOUBLE = 4, SIZE_CLASSES = 45 * CLASSES_TO_DOUBLE };

static size_t bytes_in(int size_class) {
  const size_t steps = CLASSES_TO_DOUBLE + size_class % CLASSES_TO_DOUBLE;
  return steps * (SMALLEST_BYTES / CLASSES_TO_DOUBLE) << size_class / CLASSES_TO_DOUBLE;
}

typedef struct Buffer {
  Buffers *owner;
  BufferKind kind;
  int size_class;
  void *memory;
  struct Buffer *next; // among the free ones of its kind and size
} Buffer;

struct Buffers {
  Backend backend;
  bool poison;
  pthread_mutex_t lock; // for what follows
  bool closed;
  int64_t n_users; // the pool, and each buffer that is out
  Buffer *free[N_BUFFER_KINDS][SIZE_CLASSES];
};

static void destroy(Buffer *buffer) {
  const Backend *backend = &buffer->owner->backend;
  if (buffer->kind == BUFFER_PINNED)
    backend->release_host(backend, buffer->memory);
  else if (buffer->kind == BUFFER_ON_DEVICE)
    backend->release(backend, buffer->memory);
  else
    free(buffer->memory);
  free(buffer);
}

// The caller holds the lock.
static void leave(Buffers *buffers) {
  const bool last = --buffers->n_users == 0;
  pthread_mutex_unlock(&buffers->lock);
  if (last) free(buffers);
}

static void close_buffers(void *context) {
  Buffers *buffers = context;
  pthread_mutex_lock(&buffers->lock);
  buffers->closed = true;
  for (int kind = 0; kind < N_BUFFER_KINDS; kind++)
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++)
      for (Buffer *buffer = buffers->free[kind][size_class], *next; buffer; buffer = next) {
        next = buffer->next;
        destroy(buffer);
      }
  leave(buffers);
}

Buffers *buffers_new(RfPool *pool, const Backend *backend, bool poison) {
  Buffers *buffers = malloc(sizeof *buffers);
  if (!buffers) rf_fail(RF_FAILED, "out of host memory");
  *buffers = (Buffers){*backend, poison, PTHREAD_MUTEX_INITIALIZER, .n_users = 1};
  rf_pool_defer(pool, close_buffers, buffers);
  return buffers;
}

static void give_back(void *context) {
  Buffer *buffer = context;
  Buffers *buffers = buffer->owner;
  pthread_mutex_lock(&buffers->lock);
  if (buffers->closed) {
    destroy(buffer);
  } else {
    buffer->next = buffers->free[buffer->kind][buffer->size_class];
    buffers->free[buffer->kind][buffer->size_class] = buffer;
  }
  leave(buffers);
}

static Buffer *new_buffer(Buffers *buffers, BufferKind kind, int size_class) {
  const Backend *backend = &buffers->backend;
  const size_t size = bytes_in(size_class);
  Buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) return NULL;
  void *memory = kind == BUFFER_PINNED      ? backend->allocate_host(backend, size)
                 : kind == BUFFER_ON_DEVICE ? backend->allocate(backend, size)
                                            : malloc(size);
  *buffer = (Buffer){buffers, kind, size_class, memory, NULL};
  if (buffer->memory) return buffer;
  free(buffer);
  return NULL;
}

// Batches differ a little, so a somewhat larger buffer will do, and a new one has room to spare.
void *take_buffer(RfPool *pool, Buffers *buffers, BufferKind kind, size_t bytes) {
  int least = 0;
  while (bytes_in(least) < bytes) least++;
  pthread_mutex_lock(&buffers->lock);
  Buffer **free_ones = &buffers->free[kind][least];
  for (int i = 0; i < CLASSES_TO_DOUBLE && !*free_ones; i++) free_ones++;
  Buffer *buffer = *free_ones;
  if (buffer) *free_ones = buffer->next;
  buffers->n_users++;
  pthread_mutex_unlock(&buffers->lock);
  if (!buffer) buffer = new_buffer(buffers, kind, least + (bytes_in(least) - bytes < bytes / 8));
  if (!buffer) {
    pthread_mutex_lock(&buffers->lock);
    leave(buffers);
    rf_fail(RF_FAILED, "out of %s memory for a batch (%zu bytes); try a smaller --batch",
            kind == BUFFER_ON_DEVICE ? "GPU" : "host", bytes);
  }
  rf_pool_defer(pool, give_back, buffer);
  if (buffers->poison && kind != BUFFER_ON_DEVICE) memset(buffer->memory, POISON, bytes);
  return buffer->memory;
}
