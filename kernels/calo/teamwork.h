// How the calorimeter kernels share out cells and links, and count what became of them.
#pragma once

#include "kernels/cells/neighbours.h"
#include "kernels/team.h"

// A walk along a cell's links waits for memory at every step, so a GPU puts several threads on one
// cell. The CPU's team is a single thread.
enum {
  LINK_LANES = WARP_SLOTS == 1 ? 4 : 1,
  CHAIN_LANES = WARP_SLOTS == 1 ? 32 : 1, // for lists of hundreds
};

// The links of a cell that fall to one of `lanes` threads.
#define FOR_LINKS(link, lists, cell, lane, lanes) \
  for (int32_t link = (lists).starts[cell] + (lane), link##_end = (lists).starts[(cell) + 1]; \
       (link) < link##_end; (link) += (lanes))

// Six counters in one register, for a warp that looks at no more than STRIP cells.
typedef int64_t Counters;
enum { STRIP = 512, COUNTER_BITS = 10 };

FORMULA int32_t strips_in(int32_t count) { return (count + STRIP - 1) / STRIP; }

FORMULA Counters one_in(int counter) { return (Counters)1 << (counter * COUNTER_BITS); }

// Adds the whole warp's counters to totals[0], totals[1], ...
STEP void add_counters(int64_t *totals, Counters own) {
  Counters all = warp_sum_i64(own);
  if (warp_lane() != 0) return;
  for (; all; all >>= COUNTER_BITS, totals++) {
    const int64_t count = all & (one_in(1) - 1);
    if (count) atomic_add_i64(totals, count);
  }
}
