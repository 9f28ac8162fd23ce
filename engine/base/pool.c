#include "engine/base/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "engine/base/fail.h"

// Heads every allocation. Entries form a ring through the pool's own.
typedef struct Entry {
  _Alignas(max_align_t) struct Entry *older;
  struct Entry *newer;
  void (*release)(void *);
  void *resource;
} Entry;

struct Pool {
  Entry ring;
  Entry *in_parent;
};

static void link_entry(Entry *entry) { entry->older->newer = entry->newer->older = entry; }

static void unlink_entry(Entry *entry) {
  entry->older->newer = entry->newer;
  entry->newer->older = entry->older;
}

static _Noreturn void out_of_memory(size_t count, size_t size) {
  fail(STATUS_FAILED, "out of host memory (asked for %.0f bytes)", (double)count * (double)size);
}

static Entry *try_entry(Pool *pool, size_t count, size_t size) {
  if (size && count > (PTRDIFF_MAX - sizeof(Entry)) / size) return NULL;
  Entry *entry = calloc(1, sizeof(Entry) + count * size);
  if (!entry) return NULL;
  entry->older = pool->ring.older;
  entry->newer = &pool->ring;
  link_entry(entry);
  return entry;
}

void *pool_alloc(Pool *pool, size_t count, size_t size) {
  Entry *entry = try_entry(pool, count, size);
  if (!entry) out_of_memory(count, size);
  return entry + 1;
}

void *pool_copy(Pool *pool, const void *memory, size_t bytes) {
  void *copy = pool_alloc(pool, bytes, 1);
  if (bytes) memcpy(copy, memory, bytes);
  return copy;
}

// The capacity is not stored: it is the least power of two that holds `count`.
void *pool_grow(Pool *pool, void *array, size_t count, size_t size) {
  if (count == 0) return pool_alloc(pool, 1, size);
  if ((count & (count - 1)) == 0) {
    Entry *entry = realloc((Entry *)array - 1, sizeof(Entry) + 2 * count * size);
    if (!entry) out_of_memory(2 * count, size);
    link_entry(entry);
    array = entry + 1;
  }
  memset((char *)array + count * size, 0, size);
  return array;
}

void pool_defer(Pool *pool, void (*release)(void *), void *resource) {
  Entry *entry = try_entry(pool, 0, 0);
  if (!entry) {
    release(resource);
    out_of_memory(1, sizeof(Entry));
  }
  entry->release = release;
  entry->resource = resource;
}

void pool_clear(Pool *pool) {
  while (pool->ring.older != &pool->ring) {
    Entry *entry = pool->ring.older;
    pool->ring.older = entry->older;
    entry->older->newer = &pool->ring;
    if (entry->release) entry->release(entry->resource);
    free(entry);
  }
}

static void release_pool(void *pool) {
  pool_clear(pool);
  free(pool);
}

Pool *pool_new(Pool *parent) {
  Pool *pool = calloc(1, sizeof *pool);
  if (!pool) out_of_memory(1, sizeof *pool);
  pool->ring.older = pool->ring.newer = &pool->ring;
  if (parent) {
    pool_defer(parent, release_pool, pool);
    pool->in_parent = parent->ring.older;
  }
  return pool;
}

void pool_free(Pool *pool) {
  if (!pool) return;
  if (pool->in_parent) {
    unlink_entry(pool->in_parent);
    free(pool->in_parent);
  }
  release_pool(pool);
}
