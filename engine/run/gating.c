#include "engine/run/gating.h"

static bool passes_gates(const Stage *stage, const EventRecord *event) {
  for (int i = 0; i < stage->gates.count; i++)
    if (!is_accepted(stage->gates.items[i], event)) return false;
  return true;
}

Selection admitted_events(RfPool *pool, const Batch *batch, const Stage *stage) {
  int count = 0, *positions = NEW(pool, int, batch->events.count);
  for (int e = 0; e < batch->events.count; e++)
    if (!batch->branches[stage->branch].failures[e] &&
        passes_gates(stage, &batch->record.events[e]))
      positions[count++] = e;
  return (Selection){count, positions};
}

EventList selected_events(RfPool *pool, const Batch *batch, Selection selection) {
  const EventList events = {selection.count, NEW(pool, Event, selection.count)};
  for (int i = 0; i < selection.count; i++)
    events.items[i] = batch->events.items[selection.positions[i]];
  return events;
}

// Where results stay on the GPU, a kernel copies it, and can read only pinned memory of the host.
static Slice row_of_zeros(const Batch *batch, RfPool *pool, const Machine *machine) {
  int64_t *zero = batch->options.stays_on_gpu
                      ? take_buffer(pool, machine->buffers, BUFFER_PINNED, sizeof *zero)
                      : NEW(pool, int64_t, 1);
  *zero = 0;
  RfTable *table = NEW(pool, RfTable, 1);
  table->rows = (Rows){1, 1, rf_pool_copy(pool, (int32_t[]){0, 1}, 2 * sizeof(int32_t))};
  for (int column = 0; column < MAX_COLUMNS; column++) table->columns[column] = zero;
  return (Slice){table, 0, 1};
}

static void file_unseen(Batch *batch, const Node *node, int position, Slice zeros) {
  for (int m = 0; m < node->n_metrics; m++)
    batch->record.tallies[(node->first_metric + m) * TALLY_SIZE + TALLY_COUNT] +=
        node->metrics[m].of_all_events;
  if (is_filter(node)) file_product(batch, node->decision, position, zeros);
}

void file_rejected_events(Batch *batch, const Stage *stage, const Machine *machine) {
  const BranchResult *result = &batch->branches[stage->branch];
  Slice zeros = {0};
  for (int e = 0; e < batch->events.count; e++) {
    if (result->failures[e] || passes_gates(stage, &batch->record.events[e])) continue;
    if (!zeros.table) zeros = row_of_zeros(batch, result->pool, machine);
    FOR_OWN_NODES (node, stage) file_unseen(batch, node, e, zeros);
  }
}
