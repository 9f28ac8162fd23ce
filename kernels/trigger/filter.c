#include "kernels/trigger/filter.h"

#include "recoflow/team.h"

FORMULA double value_at(Range range, const void *values, int32_t row) {
  if (range.is_real)
    return range.size == 4 ? (double)((const float *)values)[row] : ((const double *)values)[row];
  uint64_t bits = 0;
  memcpy(&bits, (const char *)values + (size_t)row * range.size, range.size);
  const int unused = 64 - 8 * range.size;
  return range.is_signed ? (double)((int64_t)(bits << unused) >> unused) : (double)bits;
}

// As in SQL, what is stored as NULL lies in no range.
FORMULA bool is_inside(Range range, double value) {
  if (range.nullable && value == -1) return false;
  if (range.absolute) value = fabs(value);
  return value >= range.min && value <= range.max;
}

STEP void test_row(const RangeArgs *args, int32_t row) {
  if (!is_inside(args->range, value_at(args->range, args->values, row)))
    args->first_failed[row] = args->position;
}
ITEM_KERNEL(apply_range, RangeArgs, test_row)

STEP int64_t count_rows(const DecideArgs *args, int32_t event, int32_t first_failed) {
  int64_t count = 0;
  if (args->rows.count > 0)
    FOR_GROUP (row, args->rows.offsets[event], args->rows.offsets[event + 1]) {
      count += args->first_failed[row] == first_failed;
    }
  return group_sum_i64(count);
}

STEP void decide_event(const DecideArgs *args, int32_t event) {
  for (int32_t range = 0; args->cutflow && range < args->n_ranges; range++) {
    const int64_t rejected = count_rows(args, event, range);
    if (group_leader()) atomic_add_i64(&args->cutflow[range], rejected);
  }
  const int64_t inside = count_rows(args, event, -1);
  if (!group_leader()) return;
  if (args->cutflow) atomic_add_i64(&args->cutflow[args->n_ranges], inside);
  args->decisions.accepted[event] = inside >= args->min_rows;
  args->decisions.n_rows[event] = (int32_t)inside;
  args->decision_offsets[event + 1] = event + 1;
  if (event == 0) args->decision_offsets[0] = 0;
}
GROUP_KERNEL(decide_events, DecideArgs, decide_event, 256)
