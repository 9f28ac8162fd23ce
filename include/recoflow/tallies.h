// Adds a value to a metric (recoflow/module.h). Sums of integers do not depend on their order.
#pragma once

#include "recoflow/portable.h"

// `tallies` has three sums for each metric: of ones, of the values and of their squares.
STEP void add_to_tally(int64_t *tallies, int32_t metric, int64_t value) {
  int64_t *sums = tallies + 3 * (int64_t)metric;
  atomic_add_i64(&sums[0], 1);
  if (value == 0) return;
  atomic_add_i64(&sums[1], value);
  atomic_add_i64(&sums[2], value * value);
}
