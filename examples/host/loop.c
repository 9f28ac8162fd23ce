#include "loop.h"

static RfStatus push(RfRun *run, const Events *events, int32_t first, int32_t count) {
  struct ArrowSchema schema;
  struct ArrowDeviceArray batch;
  make_batch(events, first, count, &schema, &batch);
  const RfStatus status = rf_run_push(run, &schema, &batch);
  if (status != RF_OK) batch.array.release(&batch.array);
  schema.release(&schema);
  return status;
}

static RfStatus pull(RfRun *run, FILE *to) {
  struct ArrowSchema schema;
  struct ArrowDeviceArray results;
  const RfStatus status = rf_run_pull(run, &schema, &results);
  if (status != RF_OK) return status;
  print_results(to, &schema, &results.array);
  results.array.release(&results.array);
  schema.release(&schema);
  return RF_OK;
}

RfStatus push_and_pull(RfRun *run, const Events *events, FILE *to) {
  RfStatus status = RF_OK;
  for (int32_t first = 0, size = 1; first < events->n_events && status == RF_OK;) {
    const int32_t count = size < events->n_events - first ? size : events->n_events - first;
    status = push(run, events, first, count);
    if (status == RF_OK) first += count, size++;
    if (status == RF_AGAIN) status = pull(run, to);
  }
  if (status == RF_OK) status = rf_run_push(run, NULL, NULL);
  while (status == RF_OK) status = pull(run, to);
  // Nothing is left to run, but this says whether any event failed.
  return status == RF_END ? rf_run_all(run) : status;
}
