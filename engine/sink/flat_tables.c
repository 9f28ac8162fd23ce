#include "engine/sink/flat_tables.h"

#include "engine/backend/gpu_memory.h"
#include "engine/run/result_columns.h"
#include "engine/sink/description.h"
#include "engine/sink/stream_stores.h"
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
  if (kind == SEGMENT_COPY && rows.count) // NaNs must be canonical before they are copied
    batch_hash(plan->flattener->batch, rows.n_events, plan->flattener->thread);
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
  table.events = batch->options.stays_on_gpu
                     ? plan_column(plan, output, table.rows, NULL)
                     : new_column(plan->flattener, table.rows, sizeof *table.events);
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

// ---- On the host: hashes, the order of the keys, and the column `event` ----

typedef struct {
  KeyOrder order; // of the columns as they came
  char **sorted;  // by field; NULL until a row of it moves
} Sorter;

static Sorter new_sorter(RfPool *scratch, const FlatTable *table) {
  const Rows rows = table->rows;
  const Layout *layout = &table->layout;
  int32_t most_rows = 0;
  for (int32_t e = 0; e < rows.n_events; e++)
    most_rows = max_i32(most_rows, rows.offsets[e + 1] - rows.offsets[e]);
  const void *const *columns =
      rf_pool_copy(scratch, table->columns, (size_t)layout->n_fields * sizeof(void *));
  return (Sorter){key_order(scratch, layout, columns, most_rows),
                  NEW(scratch, char *, layout->n_fields)};
}

static void gather(void *to, const void *from, const int32_t *rows, size_t size, int32_t count) {
  if (!rows || size != sizeof(int32_t)) {
    copy_rows(to, from, rows, (int32_t)size, count);
    return;
  }
  const int32_t *values = from;
  UNROLL for (int32_t i = 0; i < count; i++) stream_i32((int32_t *)to + i, values[rows[i]]);
}

static void fill_event(const FlatTable *table, int event, int64_t number) {
  int64_t *events = table->events;
  const int32_t first = table->rows.offsets[event], end = table->rows.offsets[event + 1];
  UNROLL for (int32_t row = first; row < end; row++) stream_i64(events + row, number);
}

// Columns may be shared with other tables, so they are sorted into new ones.
static void sort_event(const Flattener *flattener, Sorter *sorter, FlatTable *table, int event) {
  const int32_t first = table->rows.offsets[event], end = table->rows.offsets[event + 1];
  const int32_t *sources = order_by_key(&sorter->order, first, end);
  char **sorted = sorter->sorted;
  for (int i = 0; i < table->layout.n_fields; i++) {
    const size_t size = table->layout.fields[i].column.size, start = (size_t)first * size;
    const char *values = sorter->order.values[i];
    if (!sorted[i] && sources && i >= sorter->order.n_unmoved)
      table->columns[i] = sorted[i] =
          memcpy(new_column(flattener, table->rows, size), values, start);
    if (sorted[i]) gather(sorted[i] + start, values + start, sources, size, end - first);
  }
}

// An event at a time, so that it comes from memory only once.
static void finish_on_host(const Flattener *flattener, RfPool *scratch, FlatTable *tables) {
  Batch *batch = flattener->batch;
  const int n_tables = batch->graph->n_stored;
  Sorter *sorters = NEW(scratch, Sorter, n_tables);
  for (int s = 0; s < n_tables; s++) sorters[s] = new_sorter(scratch, &tables[s]);
  for (int e = 0; e < batch->record.n_events; e++) {
    batch_hash(batch, e + 1, flattener->thread);
    for (int s = 0; s < n_tables; s++) {
      sort_event(flattener, &sorters[s], &tables[s], e);
      fill_event(&tables[s], e, batch->record.events[e].number);
    }
  }
  finish_streaming();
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
  finish_on_host(flattener, plan->scratch, tables);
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
