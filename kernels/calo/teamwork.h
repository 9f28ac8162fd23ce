// How the calorimeter kernels share out cells and links, and count what became of them.
#pragma once

#include "kernels/calo/links.h"
#include "recoflow/launch.h"
#include "recoflow/team.h"

// The threads of a warp, and the warps of a WARP_KERNEL's block. A walk along a cell's links waits
// for memory at every step, so a GPU puts several threads on one cell.
#ifdef __CUDACC__
enum { WARP_WIDTH = 32, BLOCK_WARPS = WARP_THREADS / 32, LINK_LANES = 8 };
#else
enum { WARP_WIDTH = 1, BLOCK_WARPS = 1, LINK_LANES = 1 };
#endif

// Clusters lie all over the geometry, so loops over members ask this many rows ahead for theirs.
enum { ROWS_AHEAD = 16 };

FORMULA int32_t row_ahead(int32_t row, int32_t distance, int32_t n_rows) {
  return min_i32(row + distance, n_rows - 1);
}

// For a loop that is at `row` of a list of cells, and will walk along the links of each.
FORMULA void prefetch_links(Links links, const int32_t *cells, int32_t row, int32_t n_rows) {
  prefetch(&links.list_of[cells[row_ahead(row, ROWS_AHEAD, n_rows)]]);
  prefetch_list(links, cells[row_ahead(row, ROWS_AHEAD / 2, n_rows)]);
}

// Six counters in one register, for a block that looks at no more than STRIP cells.
typedef int64_t Counters;
enum { STRIP = 512, STRIP_THREADS = 64, COUNTER_BITS = 10 };

FORMULA int32_t strips_in(int32_t count) { return (count + STRIP - 1) / STRIP; }

FORMULA Counters one_in(int counter) { return (Counters)1 << (counter * COUNTER_BITS); }

// Adds the whole block's counters to totals[0], totals[1], ...
STEP void add_counters(int64_t *totals, Counters own) {
  Counters all = group_sum_i64(own);
  if (!group_leader()) return;
  for (; all; all >>= COUNTER_BITS, totals++) {
    const int64_t count = all & (one_in(1) - 1);
    if (count) atomic_add_i64(totals, count);
  }
}
