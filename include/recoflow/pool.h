// Host memory and other resources that are released together. One thread uses a pool at a time.
#pragma once

#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct RfPool RfPool;

// A pool with a parent (which may be NULL) goes with it at the latest.
RfPool *rf_pool_new(RfPool *parent);
void rf_pool_free(RfPool *pool);
void rf_pool_clear(RfPool *pool); // releases what it holds and keeps the pool

// Zeroed memory. Like everything here, it calls rf_fail() when there is none.
void *rf_pool_alloc(RfPool *pool, size_t count, size_t size);
#define NEW(pool, Type, count) ((Type *)rf_pool_alloc(pool, (size_t)(count), sizeof(Type)))

void *rf_pool_copy(RfPool *pool, const void *memory, size_t bytes);

// Calls release(resource) when the pool is cleared; the latest first.
void rf_pool_defer(RfPool *pool, void (*release)(void *), void *resource);

// Adds a zeroed element to an array that starts empty and grows only so, and points to it.
#define APPEND(pool, array, count) \
  ((array) = rf_pool_grow(pool, array, (size_t)(count), sizeof *(array)), &(array)[(count)++])
void *rf_pool_grow(RfPool *pool, void *array, size_t count, size_t size);
