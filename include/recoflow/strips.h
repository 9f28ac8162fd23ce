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

// For more counters, or counters that differ from item to item: a block keeps its share of the
// first so many totals in a GROUP_SHARED GroupSums. All its threads clear and post that, and each
// of the two is a barrier. A CPU adds to the totals at once.
enum { GROUP_SUMS = 256 };

typedef struct {
  uint32_t of_total[GROUP_SUMS];
} GroupSums;

STEP void clear_group_sums(GroupSums *sums) {
  FOR_GROUP (i, 0, WARP_WIDTH > 1 ? GROUP_SUMS : 0) sums->of_total[i] = 0;
  group_sync();
}

STEP void add_to_group_sum(GroupSums *sums, int64_t *totals, int32_t total, uint32_t value) {
  if (WARP_WIDTH == 1 || total >= GROUP_SUMS)
    atomic_add_i64(&totals[total], value);
  else if (atomic_add_u32(&sums->of_total[total], value) > UINT32_MAX - value)
    atomic_add_i64(&totals[total], (int64_t)1 << 32);
}

STEP void post_group_sums(const GroupSums *sums, int64_t *totals) {
  group_sync();
  FOR_GROUP (i, 0, WARP_WIDTH > 1 ? GROUP_SUMS : 0)
    if (sums->of_total[i]) atomic_add_i64(&totals[i], sums->of_total[i]);
}

// A strip for a block that has a thread for each item.
enum { SHORT_STRIP = 256 };

FORMULA int32_t short_strips_in(int32_t count) { return (count + SHORT_STRIP - 1) / SHORT_STRIP; }
