#include "engine/source/files/event_index.h"

#include <stdlib.h>

#include "engine/backend/gpu_memory.h"
#include "engine/base/threads.h"
#include "engine/source/files/regrouping.h"

typedef struct {
  RfPool *pool;
  EventIndex index;   // at first, one entry for each run of rows of one event
  int64_t next_merge; // runs are merged now and then, or shuffled rows would fill the memory
  bool scattered;
} Runs;

static int by_number_and_row(const void *a, const void *b) {
  const int64_t left = ((const EventRows *)a)->first, right = ((const EventRows *)b)->first;
  return by_event_number(a, b) ? by_event_number(a, b) : COMPARED(left, right);
}

static void merge_runs(Runs *runs) {
  EventIndex *index = &runs->index;
  if (!index->events) return;
  qsort(index->events, (size_t)index->count, sizeof *index->events, by_number_and_row);
  int64_t count = 1;
  for (int64_t i = 1; i < index->count; i++) {
    EventRows *last = &index->events[count - 1];
    if (index->events[i].number == last->number) {
      runs->scattered |= index->events[i].first != last->first + last->count;
      last->count += index->events[i].count;
    } else {
      index->events[count++] = index->events[i];
    }
  }
  index->count = count;
  runs->next_merge = 2 * count + ROWS_IN_BLOCK;
}

static void add_run(Runs *runs, EventRows run) {
  EventIndex *index = &runs->index;
  EventRows *last = index->count ? &index->events[index->count - 1] : NULL;
  if (last && last->number == run.number && last->first + last->count == run.first) {
    last->count += run.count;
    return;
  }
  if (index->count >= runs->next_merge) merge_runs(runs);
  *APPEND(runs->pool, index->events, index->count) = run;
}

// How many values equal the first. Values that each equal the next are all equal, so memcmp() can
// take long strides.
static int run_length(const char *values, size_t size, int count) {
  int length = 1;
  for (int stride = 1024; stride > 0; stride /= 32)
    while (length + stride <= count &&
           memcmp(values + (size_t)(length - 1) * size, values + (size_t)length * size,
                  (size_t)stride * size) == 0)
      length += stride;
  return length;
}

static void add_run_of(Runs *runs, const StoredTable *table, const StoredColumn *column,
                       const void *value, EventRows run) {
  int64_t raw;
  memcpy(&raw, value, (size_t)column->encoding.size);
  if (convert_values(column->encoding, &raw, 1, TYPE_I64, &run.number) == 0)
    reject_row(runs->pool, table, column, run.first, TYPE_I64);
  add_run(runs, run);
}

// Rows that one thread goes through.
typedef struct {
  const StoredTable *table;
  const StoredColumn *column;
  int64_t first, end;
  Runs runs;
} Stripe;

static void find_runs_in_stripe(void *stripes, int64_t number) {
  Stripe *stripe = (Stripe *)stripes + number;
  const StoredTable *table = stripe->table;
  const StoredColumn *column = stripe->column;
  const size_t size = (size_t)column->encoding.size;
  const bool is_at_hand = column->memory && !column->on_gpu;
  char *copy = rf_pool_alloc(stripe->runs.pool, is_at_hand ? 0 : ROWS_IN_BLOCK, size);
  for (int64_t first = stripe->first; first < stripe->end; first += ROWS_IN_BLOCK) {
    const int count = block_rows(table, first);
    if (!is_at_hand) read_raw(table, column, first, count, copy);
    const char *raw = is_at_hand ? column->memory + (size_t)first * size : copy;
    for (int row = 0, length; row < count; row += length) {
      const char *value = raw + (size_t)row * size;
      length = run_length(value, size, count - row);
      add_run_of(&stripe->runs, table, column, value,
                 (EventRows){.first = first + row, .count = length});
    }
  }
}

// A host that pushes batches waits for this, and one thread reads slower than a GPU computes.
static void find_runs_on_host(RfPool *scratch, Runs *runs, const StoredTable *table,
                              const Grouping *grouping) {
  enum { BLOCKS_FOR_A_THREAD = 16, MOST_THREADS = 8 };
  const int64_t n_blocks = (table->n_rows + ROWS_IN_BLOCK - 1) / ROWS_IN_BLOCK;
  int n_stripes = min_i32(grouping->threads, MOST_THREADS);
  if (n_stripes > n_blocks / BLOCKS_FOR_A_THREAD) n_stripes = (int)(n_blocks / BLOCKS_FOR_A_THREAD);
  n_stripes = max_i32(n_stripes, 1);
  Stripe *stripes = NEW(scratch, Stripe, n_stripes);
  for (int i = 0; i < n_stripes; i++)
    stripes[i] = (Stripe){table,
                          grouping->event,
                          n_blocks * i / n_stripes * ROWS_IN_BLOCK,
                          n_blocks * (i + 1) / n_stripes * ROWS_IN_BLOCK,
                          {.pool = rf_pool_new(scratch), .next_merge = ROWS_IN_BLOCK}};
  parallel_for(n_stripes, n_stripes, find_runs_in_stripe, stripes);
  for (const Stripe *stripe = stripes; stripe < stripes + n_stripes; stripe++) {
    runs->scattered |= stripe->runs.scattered;
    for (int64_t i = 0; i < stripe->runs.index.count; i++)
      add_run(runs, stripe->runs.index.events[i]);
  }
}

static int by_row(const void *a, const void *b) {
  return COMPARED(((const ValueChange *)a)->row, ((const ValueChange *)b)->row);
}

// False if there are too many, as when the events' rows are shuffled.
static bool find_runs_on_gpu(RfPool *scratch, Runs *runs, const StoredTable *table,
                             const StoredColumn *column) {
  const int64_t room = table->n_rows < ROWS_IN_BLOCK ? table->n_rows : ROWS_IN_BLOCK;
  int64_t count = room;
  ValueChange *changes = NEW(scratch, ValueChange, room + 1);
  check_gpu_memory(table->file->path,
                   gpu_find_changes(gpu_holding(column->memory), column->memory,
                                    column->encoding.size, table->n_rows, changes, &count));
  if (count > room) return false;
  qsort(changes, (size_t)count, sizeof *changes, by_row);
  changes[count].row = table->n_rows;
  for (const ValueChange *at = changes; at < changes + count; at++)
    add_run_of(runs, table, column, &at->value,
               (EventRows){.first = at->row, .count = at[1].row - at->row});
  return true;
}

static Runs find_runs(RfPool *pool, const StoredTable *table, const Grouping *grouping) {
  const StoredColumn *column = grouping->event;
  Runs runs = {.pool = pool, .next_merge = ROWS_IN_BLOCK};
  RfPool *scratch = rf_pool_new(pool);
  if (!column->on_gpu || !find_runs_on_gpu(scratch, &runs, table, column))
    find_runs_on_host(scratch, &runs, table, grouping);
  merge_runs(&runs);
  rf_pool_free(scratch);
  return runs;
}

// An event for each entry, in the file's order. Without an `event` column they are counted.
static EventIndex list_entries(RfPool *pool, const StoredTable *entries,
                               const StoredColumn *event) {
  const EventIndex index = {entries->n_rows, .events = NEW(pool, EventRows, entries->n_rows)};
  RfPool *scratch = rf_pool_new(pool);
  int64_t *numbers = NEW(scratch, int64_t, index.count),
          *lengths = NEW(scratch, int64_t, index.count);
  read_raw(entries, &entries->lengths, 0, index.count, lengths);
  if (event->name) {
    const int64_t good = read_converted(entries, event, 0, index.count, TYPE_I64, numbers);
    if (good < index.count) reject_row(pool, entries, event, good, TYPE_I64);
  }
  for (int64_t i = 0, first = 0; i < index.count; first += lengths[i++])
    index.events[i] = (EventRows){event->name ? numbers[i] : i, first, lengths[i]};
  rf_pool_free(scratch);
  return index;
}

static EventIndex index_rows(RfPool *pool, StoredTable *table, const Grouping *grouping) {
  Runs runs = {.pool = pool};
  const EventIndex *known = grouping->known;
  if (known)
    runs.index = (EventIndex){
        known->count,
        .events = rf_pool_copy(pool, known->events, (size_t)known->count * sizeof(EventRows))};
  else if (grouping->event->name)
    runs = find_runs(pool, table, grouping);
  else
    add_run(&runs, (EventRows){grouping->number, 0, table->n_rows});
  for (int64_t i = 0; i < runs.index.count; i++)
    if (runs.index.events[i].count > INT32_MAX)
      rf_fail(RF_USAGE, "%s: event %lld has more rows than the limit of 2^31 - 1",
              table->file->path, (long long)runs.index.events[i].number);
  if (runs.scattered || grouping->n_filters) regroup_rows(pool, table, grouping, &runs.index);
  return runs.index;
}

EventIndex index_events(RfPool *pool, StoredTable *table, const Grouping *grouping) {
  if (!table->entries) return index_rows(pool, table, grouping);
  const StoredColumn *event = &table->entries->columns[grouping->event - table->columns];
  if (grouping->event->name && !event->name) return index_rows(pool, table, grouping);
  const EventIndex entries = list_entries(pool, table->entries, event);
  Grouping by_entry = *grouping;
  by_entry.event = &(StoredColumn){0};
  by_entry.known = &entries;
  const EventIndex index = index_rows(pool, table, &by_entry);
  qsort(index.events, (size_t)index.count, sizeof *index.events, by_event_number);
  for (int64_t i = 1; i < index.count; i++)
    if (index.events[i].number == index.events[i - 1].number)
      rf_fail(RF_USAGE,
              "%s: two entries have the event number %lld; name the columns that tell them apart, "
              "as in `event: [run, event]`, under the source's `tables` in YAML",
              table->file->path, (long long)index.events[i].number);
  return index;
}
