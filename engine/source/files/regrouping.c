#include "engine/source/files/regrouping.h"

#include <stdlib.h>

typedef struct {
  int64_t to;      // its row in the new table
  int32_t from;    // within the block
  int32_t own_row; // within its event in the file
} Move;

typedef struct {
  RfPool *pool;
  const StoredTable *table;
  const Grouping *grouping;
  EventIndex *index;
  int64_t *seen; // for each event, the rows so far, kept or not
  // For one block:
  int64_t *numbers, *integers;
  double *values;
  bool *dropped;
  Move *moves;
  char *raw, *moved;
} Regrouping;

static bool passes(const RowFilter *filter, long double value) {
  for (int i = 0; i < filter->n_values; i++)
    if (value == filter->values[i]) return true;
  return filter->n_values == 0 && value >= filter->min && value <= filter->max;
}

static void filter_integers(const Regrouping *work, int filter, int64_t first, int count) {
  const StoredColumn *column = &work->grouping->filtered[filter];
  const bool is_unsigned = column->encoding.kind == KIND_UNSIGNED;
  read_identifiers(work->pool, work->table, column, first, count, work->integers);
  for (int row = 0; row < count; row++)
    work->dropped[row] |= !passes(&work->grouping->filters[filter],
                                  is_unsigned ? (long double)(uint64_t)work->integers[row]
                                              : (long double)work->integers[row]);
}

static void apply_filters(const Regrouping *work, int64_t first, int count) {
  const Grouping *grouping = work->grouping;
  memset(work->dropped, 0, (size_t)count * sizeof *work->dropped);
  for (int i = 0; i < grouping->n_filters; i++) {
    if (grouping->filtered[i].encoding.kind != KIND_REAL) {
      filter_integers(work, i, first, count);
      continue;
    }
    read_converted(work->table, &grouping->filtered[i], first, count, TYPE_F64, work->values);
    const int64_t good = count_finite(TYPE_F64, work->values, count);
    if (good < count)
      reject_row(work->pool, work->table, &grouping->filtered[i], first + good, TYPE_F64);
    for (int row = 0; row < count; row++)
      work->dropped[row] |= !passes(&grouping->filters[i], (long double)work->values[row]);
  }
}

// Adds a block's kept rows to their events' counts, lists their moves and returns how many.
static int plan_moves(const Regrouping *work, int64_t first) {
  const int count = block_rows(work->table, first);
  const bool numbered = work->grouping->event->name != NULL;
  if (numbered)
    read_converted(work->table, work->grouping->event, first, count, TYPE_I64, work->numbers);
  apply_filters(work, first, count);
  const EventIndex *known = work->grouping->known;
  EventRows *events = work->index->events;
  int64_t event = 0;
  int n_moves = 0;
  for (int row = 0; row < count; row++) {
    if (numbered && work->numbers[row] != events[event].number)
      event = find_event(work->index, work->numbers[row]) - events;
    while (known && first + row >= known->events[event].first + known->events[event].count) event++;
    const int32_t own_row = (int32_t)work->seen[event]++;
    if (!work->dropped[row])
      work->moves[n_moves++] = (Move){events[event].first + events[event].count++, row, own_row};
  }
  return n_moves;
}

static void restart_counts(const Regrouping *work) {
  for (int64_t i = 0; i < work->index->count; i++) work->index->events[i].count = work->seen[i] = 0;
}

// Gives each event its first row in the new table, and returns that table's length.
static int64_t lay_out_events(const Regrouping *work) {
  if (work->grouping->n_filters) {
    restart_counts(work);
    for (int64_t first = 0; first < work->table->n_rows; first += ROWS_IN_BLOCK)
      plan_moves(work, first);
  }
  int64_t n_rows = 0;
  for (int64_t i = 0; i < work->index->count; i++) {
    work->index->events[i].first = n_rows;
    n_rows += work->index->events[i].count;
  }
  restart_counts(work);
  return n_rows;
}

static int by_destination(const void *a, const void *b) {
  return COMPARED(((const Move *)a)->to, ((const Move *)b)->to);
}

// Writes work->moved, with one call for each run of adjacent destinations.
static void write_moved(const Regrouping *work, int n_moves, const StoredColumn *to) {
  const int64_t size = to->encoding.size;
  for (int start = 0, end = 1; start < n_moves; start = end++) {
    while (end < n_moves && work->moves[end].to == work->moves[end - 1].to + 1) end++;
    cache_write(work->table->cache, to->blocks[0] + work->moves[start].to * size,
                work->moved + start * size, (size_t)((end - start) * size));
  }
}

static void move_column(const Regrouping *work, int64_t first, int n_moves,
                        const StoredColumn *from, const StoredColumn *to) {
  if (!from->name) return;
  const size_t size = (size_t)from->encoding.size;
  read_raw(work->table, from, first, block_rows(work->table, first), work->raw);
  for (int i = 0; i < n_moves; i++)
    memcpy(work->moved + (size_t)i * size, work->raw + (size_t)work->moves[i].from * size, size);
  write_moved(work, n_moves, to);
}

static void move_block(const Regrouping *work, int64_t first, const StoredTable *to) {
  const int n_moves = plan_moves(work, first);
  qsort(work->moves, (size_t)n_moves, sizeof *work->moves, by_destination);
  for (int i = 0; i < to->n_columns; i++)
    move_column(work, first, n_moves, &work->table->columns[i], &to->columns[i]);
  move_column(work, first, n_moves, &work->table->lines, &to->lines);
  if (!work->index->own_row.name) return;
  for (int i = 0; i < n_moves; i++)
    memcpy(work->moved + (size_t)i * sizeof(int32_t), &work->moves[i].own_row, sizeof(int32_t));
  write_moved(work, n_moves, &work->index->own_row);
}

static StoredColumn column_like(RfPool *pool, const StoredTable *table, StoredColumn model) {
  if (!model.name) return model;
  return whole_column(pool, model.name, model.encoding,
                      cache_reserve(table->cache, table->n_rows * model.encoding.size));
}

void regroup_rows(RfPool *pool, StoredTable *table, const Grouping *grouping, EventIndex *index) {
  RfPool *scratch = rf_pool_new(pool);
  const Regrouping work = {.pool = scratch,
                           .table = table,
                           .grouping = grouping,
                           .index = index,
                           .seen = NEW(scratch, int64_t, index->count),
                           .numbers = NEW(scratch, int64_t, ROWS_IN_BLOCK),
                           .integers = NEW(scratch, int64_t, ROWS_IN_BLOCK),
                           .values = NEW(scratch, double, ROWS_IN_BLOCK),
                           .dropped = NEW(scratch, bool, ROWS_IN_BLOCK),
                           .moves = NEW(scratch, Move, ROWS_IN_BLOCK),
                           .raw = rf_pool_alloc(scratch, ROWS_IN_BLOCK, sizeof(int64_t)),
                           .moved = rf_pool_alloc(scratch, ROWS_IN_BLOCK, sizeof(int64_t))};
  StoredTable grouped = *table;
  grouped.n_rows = lay_out_events(&work);
  grouped.columns = NEW(pool, StoredColumn, table->n_columns);
  for (int i = 0; i < table->n_columns; i++)
    grouped.columns[i] = column_like(pool, &grouped, table->columns[i]);
  grouped.lines = column_like(pool, &grouped, table->lines);
  if (grouping->n_filters)
    index->own_row = column_like(pool, &grouped,
                                 (StoredColumn){.name = "row", .encoding = encoding_of(TYPE_I32)});
  for (int64_t first = 0; first < table->n_rows; first += ROWS_IN_BLOCK)
    move_block(&work, first, &grouped);
  *table = grouped;
  rf_pool_free(scratch);
}
