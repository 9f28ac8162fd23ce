// Reads, publishes and applies tables of starts.
#include "modules/tracking/starts.h"

const int32_t *input_starts(RfWork *work, int input) {
  Starts starts;
  rf_work_input(work, input, AS(Starts, &starts));
  return starts.start;
}

void output_starts(RfWork *work, int output, int32_t *starts, int32_t n_groups) {
  Starts table = {{n_groups + 1, work->n_events, NULL}, starts};
  rf_work_output(work, output, AS(Starts, &table));
}

Rows grouped_rows(RfWork *work, int32_t count, OffsetsArgs groups) {
  groups.offsets = KEEP(work, int32_t, work->n_events + 1);
  find_offsets(work->on, work->n_events + 1, &groups);
  return (Rows){count, work->n_events, groups.offsets};
}
