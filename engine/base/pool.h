// Host memory and other resources that are released together. One thread uses a pool at a time.
#pragma once

#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct Pool Pool;

// A pool with a parent (which may be NULL) goes with it at the latest.
Pool *pool_new(Pool *parent);
void pool_free(Pool *pool);
void pool_clear(Pool *pool); // releases what it holds and keeps the pool

// Zeroed memory. Like everything here, it calls fail() when there is none.
void *pool_alloc(Pool *pool, size_t count, size_t size);
#define NEW(pool, Type, count) ((Type *)pool_alloc(pool, (size_t)(count), sizeof(Type)))

void *pool_copy(Pool *pool, const void *memory, size_t bytes);

// Calls release(resource) when the pool is cleared; the latest first.
void pool_defer(Pool *pool, void (*release)(void *), void *resource);

// Adds a zeroed element to an array that starts empty and grows only so, and points to it.
#define APPEND(pool, array, count) \
  ((array) = pool_grow(pool, array, (size_t)(count), sizeof *(array)), &(array)[(count)++])
void *pool_grow(Pool *pool, void *array, size_t count, size_t size);
