// Counting what became of many items, with few atomics: a block of STRIP_THREADS takes a strip of
// them (GROUP_KERNEL), each thread counts in a register, and the block adds its sums once.
#pragma once

#include "recoflow/team.h"

// Six counters in one register, for a block that looks at no more than STRIP items.
typedef int64_t StripCounters;
enum { STRIP = 512, STRIP_THREADS = 64, COUNTER_BITS = 10 };

FORMULA int32_t strips_in(int32_t count) { return (count + STRIP - 1) / STRIP; }

FORMULA StripCounters one_in(int counter) { return (StripCounters)1 << (counter * COUNTER_BITS); }

// Adds the whole block's counters to totals[0], totals[1], ...
STEP void add_strip_counters(int64_t *totals, StripCounters own) {
  StripCounters all = group_sum_i64(own);
  if (!group_leader()) return;
  for (; all; all >>= COUNTER_BITS, totals++) {
    const int64_t count = all & (one_in(1) - 1);
    if (count) atomic_add_i64(totals, count);
  }
}
