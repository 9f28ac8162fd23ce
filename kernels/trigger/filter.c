#include "kernels/trigger/filter.h"

#include "recoflow/team.h"

// As in SQL, what is stored as NULL lies in no range.
FORMULA bool is_inside(Range range, double value) {
  if (range.nullable && value == -1) return false;
  if (range.absolute) value = fabs(value);
  return value >= range.min && value <= range.max;
}

STEP void note_failed_cut(const FailedCutArgs *args, int32_t row) {
  const int32_t cut = (int32_t)args->of_where[row];
  args->first_failed[row] = cut < 0 ? cut : args->n_ranges + cut;
}
ITEM_KERNEL(note_failed_cuts, FailedCutArgs, note_failed_cut)

STEP void test_row(const RangeArgs *args, int32_t row) {
  if (!is_inside(args->range, rf_real_at(args->range.type, args->values, row)))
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
  for (int32_t cut = 0; args->cutflow && cut < args->n_cuts; cut++) {
    const int64_t rejected = count_rows(args, event, cut);
    if (group_leader()) atomic_add_i64(&args->cutflow[cut], rejected);
  }
  const int64_t inside = count_rows(args, event, -1);
  if (!group_leader()) return;
  if (args->cutflow) atomic_add_i64(&args->cutflow[args->n_cuts], inside);
  args->decisions.accepted[event] = inside >= args->min_rows;
  args->decisions.n_rows[event] = (int32_t)inside;
  args->decision_offsets[event + 1] = event + 1;
  if (event == 0) args->decision_offsets[0] = 0;
}
GROUP_KERNEL(decide_events, DecideArgs, decide_event, 256)
