#include "engine/sink/flat_tables.h"

#include "engine/backend/gpu_memory.h"
#include "engine/run/result_columns.h"
#include "engine/sink/description.h"
#include "engine/store/key_order.h"
#include "recoflow/gather.h"

void *shared_memory(const Flattener *flattener, size_t bytes) {
  const Batch *batch = flattener->batch;
  if (!batch->options.stays_on_gpu) return rf_pool_alloc(batch->pool, bytes, 1);
  return memset(take_buffer(batch->pool, flattener->machine->buffers, BUFFER_PINNED, bytes), 0,
                bytes);
}

static void *new_column(const Flattener *flattener, Rows rows, size_t size) {
  const Batch *batch = flattener->batch;
  return take_buffer(batch->pool, flattener->machine->buffers,
                     batch->options.stays_on_gpu ? BUFFER_ON_DEVICE : BUFFER_PLAIN,
                     (size_t)rows.count * size);
}

// ---- Bringing the events' rows together ----

typedef struct {
  const Flattener *flattener;
  RfPool *scratch;
  int32_t n_segments;
  Segment *segments;
} Plan;

// *whole becomes the first slice, if the others follow it in the same table.
static Rows list_rows(const Flattener *flattener, int output, Slice *whole) {
  const BatchRecord *record = &flattener->batch->record;
  int32_t *offsets = shared_memory(flattener, ((size_t)record->n_events + 1) * sizeof *offsets);
  bool adjacent = true;
  for (int e = 0; e < record->n_events; e++) {
    const Slice slice = stored_slice(output, &record->events[e]);
    if (__builtin_add_overflow(offsets[e], slice.count, &offsets[e + 1]))
      rf_fail(RF_FAILED, "a batch has more than 2^31 rows of one table; use a smaller --batch");
    if (slice.count == 0) continue;
    if (!whole->count) *whole = slice;
    adjacent &= slice.table == whole->table && slice.first == whole->first + offsets[e];
  }
  if (!adjacent) *whole = (Slice){0};
  return (Rows){offsets[record->n_events], record->n_events, offsets};
}

// Without a field it is the column `event`.
static void *plan_column(Plan *plan, int output, Rows rows, const Field *field) {
  const BatchRecord *record = &plan->flattener->batch->record;
  const size_t size = field ? field->column.size : sizeof(int64_t);
  const SegmentKind kind = !field                           ? SEGMENT_EVENT
                           : field->role == ROLE_ROW_NUMBER ? SEGMENT_ROW_NUMBERS
                                                            : SEGMENT_COPY;
  char *column = new_column(plan->flattener, rows, size);
  for (int e = 0; e < rows.n_events; e++) {
    const Slice slice = stored_slice(output, &record->events[e]);
    if (slice.count)
      *APPEND(plan->scratch, plan->segments, plan->n_segments) =
          (Segment){column + (size_t)rows.offsets[e] * size,
                    kind == SEGMENT_COPY ? slice_values(slice, field->source, size) : NULL,
                    record->events[e].number,
                    slice.count,
                    (int32_t)size,
                    kind};
  }
  return column;
}

// Though results stay on the GPU: a decision, and the rows that a gated filter did not write.
static RfColumnSet columns_on_host(const Product *product) {
  return product->decision && product->node->gates.count ? product->present : product->decision;
}

static FlatTable plan_table(Plan *plan, int output) {
  const Batch *batch = plan->flattener->batch;
  const OutputRecord record = describe_output(&batch->graph->stored[output]);
  Slice whole = {0};
  FlatTable table = {layout_of_output(batch->pool, &record, STORAGE_ROWS),
                     .rows = list_rows(plan->flattener, output, &whole)};
  table.events = plan_column(plan, output, table.rows, NULL);
  table.columns = NEW(batch->pool, const void *, table.layout.n_fields);
  const RfColumnSet on_host =
      batch->options.stays_on_gpu ? columns_on_host(batch->graph->stored[output].product) : 0;
  for (int i = 0; i < table.layout.n_fields; i++) {
    const Field *field = &table.layout.fields[i];
    table.columns[i] =
        whole.count && field->role != ROLE_ROW_NUMBER && !has_column(on_host, field->source)
            ? slice_values(whole, field->source, field->column.size)
            : plan_column(plan, output, table.rows, field);
  }
  return table;
}

// The host may still have kernels at work on the columns, which are about to be used again.
static void await_host(void *gpu) { gpu_await(*(int *)gpu, NULL); }

static void fill_on_gpu(const Plan *plan) {
  const Flattener *flattener = plan->flattener;
  const Backend *backend = &flattener->machine->backend;
  RfPool *pool = flattener->batch->pool;
  const size_t bytes = (size_t)plan->n_segments * sizeof(Segment);
  Segment *shared = take_buffer(plan->scratch, flattener->machine->buffers, BUFFER_PINNED, bytes);
  if (bytes) memcpy(shared, plan->segments, bytes);
  const Lane *lane = lane_borrow(plan->scratch, flattener->machine, flattener->thread);
  fill_segments(&lane->on, plan->n_segments, &(SegmentArgs){shared});
  backend->wait(lane->stream);
  lane_check(lane, "the joining of a batch's tables");
  rf_pool_defer(pool, await_host, rf_pool_copy(pool, &backend->ordinal, sizeof(int)));
}

// ---- The order of the keys ----

// Columns may be shared with other tables, so they are sorted into new ones.
static void sort_rows(const Flattener *flattener, RfPool *scratch, FlatTable *table) {
  const Rows rows = table->rows;
  const Layout *layout = &table->layout;
  int32_t most_rows = 0;
  for (int32_t e = 0; e < rows.n_events; e++)
    most_rows = max_i32(most_rows, rows.offsets[e + 1] - rows.offsets[e]);
  KeyOrder order = key_order(scratch, layout, table->columns, most_rows);
  char **sorted = NEW(scratch, char *, layout->n_fields); // NULL until a row of it moves
  for (int32_t event = 0; event < rows.n_events; event++) {
    const int32_t first = rows.offsets[event], end = rows.offsets[event + 1];
    const int32_t *sources = order_by_key(&order, first, end);
    for (int i = 0; i < layout->n_fields; i++) {
      const size_t size = layout->fields[i].column.size, start = (size_t)first * size;
      const char *values = table->columns[i];
      if (!sorted[i] && sources && i >= order.n_unmoved)
        sorted[i] = memcpy(new_column(flattener, rows, size), values, start);
      if (sorted[i])
        copy_rows(sorted[i] + start, values + start, sources, (int32_t)size, end - first);
    }
  }
  for (int i = 0; i < layout->n_fields; i++)
    if (sorted[i]) table->columns[i] = sorted[i];
}

typedef struct {
  Plan plan;
  FlatTable *tables;
} Flattening;

static void flatten(void *context) {
  Plan *plan = &((Flattening *)context)->plan;
  FlatTable *tables = ((Flattening *)context)->tables;
  const Flattener *flattener = plan->flattener;
  const int n_tables = flattener->batch->graph->n_stored;
  for (int s = 0; s < n_tables; s++) tables[s] = plan_table(plan, s);
  if (flattener->batch->options.stays_on_gpu) {
    fill_on_gpu(plan);
    return;
  }
  fill_segments(&flattener->machine->on_host, plan->n_segments, &(SegmentArgs){plan->segments});
  for (FlatTable *table = tables; table < tables + n_tables; table++)
    sort_rows(flattener, plan->scratch, table);
}

const FlatTable *flatten_tables(const Flattener *flattener) {
  const Batch *batch = flattener->batch;
  FlatTable *tables = NEW(batch->pool, FlatTable, batch->graph->n_stored);
  Flattening flattening = {{flattener, .scratch = rf_pool_new(batch->pool)}, tables};
  RfFailure failure;
  const bool done = rf_attempt(flatten, &flattening, &failure);
  rf_pool_free(flattening.plan.scratch); // others may wait for its lane
  if (!done) rf_fail_again(&failure);
  return tables;
}
