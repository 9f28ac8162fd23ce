#include "kernels/tables/observables.h"

#include "recoflow/tallies.h"
#include "recoflow/team.h"

// The square of a larger value would overflow.
#define LARGEST_SUMMED 1e154

enum { COUNT, SUM, SQUARES, TALLY };

STEP void leave_out(const ObservedArgs *args, int32_t row) {
  atomic_count_i64(&args->left_out[event_of(args->rows, row)]);
}

// What rounding takes from x * x, by Dekker's product. A width is a small difference of such sums.
FORMULA double rest_of_square(double x) {
  const double scaled = x * (0x1p27 + 1), high = scaled - (scaled - x), low = x - high;
  return (high * high - x * x + 2 * high * low) + low * low;
}

// A block sums on its own, and only then contends with the others.
STEP void sum_some_rows(const ObservedArgs *args, int32_t item) {
  GROUP_SHARED int64_t sums[N_DIGITS], squares[N_DIGITS];
  FOR_GROUP (digit, 0, N_DIGITS) sums[digit] = squares[digit] = 0;
  group_sync();
  const int32_t first = item * SUMMED_AT_ONCE;
  int64_t count = 0;
  FOR_GROUP (i, 0, min_i32(SUMMED_AT_ONCE, args->rows.count - first)) {
    const double value = args->values[first + i];
    if (args->first_failed[first + i] >= 0.0) continue;
    if (fabs(value) <= LARGEST_SUMMED) {
      add_to_digits(sums, value);
      add_to_digits(squares, value * value);
      add_to_digits(squares, rest_of_square(value));
      count++;
    } else {
      leave_out(args, first + i);
    }
  }
  count = group_sum_i64(count);
  if (group_leader()) atomic_add_i64(&args->tallies[COUNT], count);
  FOR_GROUP (digit, 0, N_DIGITS) {
    int64_t *tally = args->tallies + (int64_t)TALLY * (1 + digit);
    if (sums[digit]) atomic_add_i64(&tally[SUM], sums[digit]);
    if (squares[digit]) atomic_add_i64(&tally[SQUARES], squares[digit]);
  }
}
GROUP_KERNEL(sum_exactly, ObservedArgs, sum_some_rows, 256)

// The number of edges that the value has reached.
FORMULA int32_t bin_of(const double *edges, int32_t n_edges, double value) {
  int32_t low = 0, high = n_edges;
  while (low < high) {
    const int32_t middle = (low + high) / 2;
    if (edges[middle] <= value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

STEP void count_row(const ObservedArgs *args, int32_t row) {
  if (args->first_failed[row] >= 0.0) return;
  const double value = args->values ? args->values[row] : 0.0;
  if (value != value) {
    leave_out(args, row);
    return;
  }
  int64_t *tally = args->tallies + (int64_t)TALLY * bin_of(args->edges, args->n_edges, value);
  atomic_count_i64(&tally[COUNT]);
  if (!args->passes || !is_true(args->passes[row])) return;
  atomic_count_i64(&tally[SUM]);
  atomic_count_i64(&tally[SQUARES]);
}
ITEM_KERNEL(count_in_bins, ObservedArgs, count_row)
