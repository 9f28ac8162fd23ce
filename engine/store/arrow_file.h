// Arrow's IPC file format, for flat columns of numbers: `event`, and then a layout's fields. A file
// is a head, blocks (record batches) and a tail that says where the blocks are.
#pragma once

#include "engine/store/layout.h"

typedef struct {
  int64_t start, bytes, n_rows;
  uint64_t hash;
} ArrowBlock;

// Both return the number of bytes, and write them unless `to` is NULL.
size_t arrow_head(char *to, const Layout *layout);
size_t arrow_tail(char *to, const Layout *layout, int64_t n_blocks, const ArrowBlock *blocks);

// Returns a block's size, and says where in it the values of `event` and of each field begin.
size_t arrow_places(const Layout *layout, int64_t n_rows, size_t *places);
// Completes a block whose values are in their places. A null keeps its -1.
void arrow_frame_block(char *block, const Layout *layout, int64_t n_rows, const size_t *places);

static inline uint64_t block_hash(const void *bytes, size_t size) {
  return hash_of(bytes, size).low;
}
