#include "recoflow/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "recoflow/fail.h"

// Heads every allocation. Entries form a ring through the pool's own.
typedef struct Entry {
  _Alignas(max_align_t) struct Entry *older;
  struct Entry *newer;
  void (*release)(void *);
  void *resource;
} Entry;

struct RfPool {
  Entry ring;
  Entry *in_parent;
};

static void link_entry(Entry *entry) { entry->older->newer = entry->newer->older = entry; }

static void unlink_entry(Entry *entry) {
  entry->older->newer = entry->newer;
  entry->newer->older = entry->older;
}

static _Noreturn void out_of_memory(size_t count, size_t size) {
  rf_fail(RF_FAILED, "out of host memory (asked for %.0f bytes)", (double)count * (double)size);
}

static Entry *try_entry(RfPool *pool, size_t count, size_t size) {
  if (size && count > (PTRDIFF_MAX - sizeof(Entry)) / size) return NULL;
  Entry *entry = calloc(1, sizeof(Entry) + count * size);
  if (!entry) return NULL;
  entry->older = pool->ring.older;
  entry->newer = &pool->ring;
  link_entry(entry);
  return entry;
}

void *rf_pool_alloc(RfPool *pool, size_t count, size_t size) {
  Entry *entry = try_entry(pool, count, size);
  if (!entry) out_of_memory(count, size);
  return entry + 1;
}

void *rf_pool_copy(RfPool *pool, const void *memory, size_t bytes) {
  void *copy = rf_pool_alloc(pool, bytes, 1);
  if (bytes) memcpy(copy, memory, bytes);
  return copy;
}

// The capacity is not stored: it is the least power of two that holds `count`.
void *rf_pool_grow(RfPool *pool, void *array, size_t count, size_t size) {
  if (count == 0) return rf_pool_alloc(pool, 1, size);
  if ((count & (count - 1)) == 0) {
    Entry *entry = realloc((Entry *)array - 1, sizeof(Entry) + 2 * count * size);
    if (!entry) out_of_memory(2 * count, size);
    link_entry(entry);
    array = entry + 1;
  }
  memset((char *)array + count * size, 0, size);
  return array;
}

void rf_pool_defer(RfPool *pool, void (*release)(void *), void *resource) {
  Entry *entry = try_entry(pool, 0, 0);
  if (!entry) {
    release(resource);
    out_of_memory(1, sizeof(Entry));
  }
  entry->release = release;
  entry->resource = resource;
}

void rf_pool_clear(RfPool *pool) {
  while (pool->ring.older != &pool->ring) {
    Entry *entry = pool->ring.older;
    pool->ring.older = entry->older;
    entry->older->newer = &pool->ring;
    if (entry->release) entry->release(entry->resource);
    free(entry);
  }
}

static void release_pool(void *pool) {
  rf_pool_clear(pool);
  free(pool);
}

RfPool *rf_pool_new(RfPool *parent) {
  RfPool *pool = calloc(1, sizeof *pool);
  if (!pool) out_of_memory(1, sizeof *pool);
  pool->ring.older = pool->ring.newer = &pool->ring;
  if (parent) {
    rf_pool_defer(parent, release_pool, pool);
    pool->in_parent = parent->ring.older;
  }
  return pool;
}

void rf_pool_free(RfPool *pool) {
  if (!pool) return;
  if (pool->in_parent) {
    unlink_entry(pool->in_parent);
    free(pool->in_parent);
  }
  release_pool(pool);
}
