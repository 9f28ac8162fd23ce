#include "engine/source/files/marks.h"

#include <math.h>

#include "engine/source/files/event_index.h"

static const int64_t unknown = INT64_MIN;

WantedColumn wanted_mark(RfPool *pool, int mark) {
  static const char *const names[] = {
      [MARK_RUN] = "run run_number run_id run_no run_nr run_nb run_num irun job job_id",
      [MARK_LUMI] = "lumi luminosity_block lumi_block lumi_section subrun subrun_id subrun_number",
      [MARK_EVENT] = "event_nr event_no event_nb event_num event_index event_idx events evt evt_id "
                     "evt_no evt_nr evt_nb evt_num evt_number evt_index evt_idx ievt ievent iev ev "
                     "ev_id ev_no ev_num evnt fevent entry"};
  return (WantedColumn){rf_split_text(pool, names[mark], " "), TYPE_F64, .beside = true,
                        .per_event = true, .if_readable = true};
}

static bool differ(int64_t a, int64_t b) { return a != b && a != unknown && b != unknown; }

void check_same_event(Marks a, Marks b, int64_t number) {
  for (int mark = 0; mark < a.names.count && mark < b.names.count; mark++)
    if (differ(a.values[mark], b.values[mark]))
      rf_fail(RF_USAGE,
              "event %lld has %s %lld in %s but %lld in %s; name the columns that tell events "
              "apart, as in `event: [run, event]`, under the source's `tables` in YAML",
              (long long)number, a.names.items[mark], (long long)a.values[mark], a.path,
              (long long)b.values[mark], b.path);
}

// Whole numbers stand for themselves in any type, and other reals by their bits.
static void read_values(RfPool *pool, const StoredTable *table, const StoredColumn *column,
                        int64_t first, int count, int64_t *values) {
  if (column->encoding.kind != KIND_REAL) {
    read_identifiers(pool, table, column, first, count, values);
    return;
  }
  read_converted(table, column, first, count, TYPE_F64, values);
  for (int row = 0; row < count; row++) {
    double real;
    memcpy(&real, &values[row], sizeof real);
    if (isnan(real))
      values[row] = unknown;
    else if (fabs(real) < 0x1p63 && real == floor(real))
      values[row] = (int64_t)real;
  }
}

static const char *plain_name(const StoredColumn *column) {
  return column->name + (*column->name == '/');
}

static _Noreturn void refuse_joining(RfPool *pool, const MarkedRows *marked, int mark, int64_t row,
                                     int64_t number) {
  const char *name = plain_name(&marked->columns[mark]);
  if (mark == MARK_EVENT)
    rf_fail(
        RF_USAGE,
        "%s: no column 'event', but one named '%s'; rename it, or give the source `tables: {%s: "
        "{columns: {event: %s}}}` in YAML",
        marked->rows->file->path, name, marked->table, name);
  RfNames parts = {0};
  for (int i = 0; i < marked->count; i++)
    if (marked->columns[i].name && rf_find_name(parts, plain_name(&marked->columns[i])) < 0)
      rf_add_name(pool, &parts, plain_name(&marked->columns[i]));
  if (marked->event->name && marked->count == FIRST_KEY_MARK)
    rf_add_name(pool, &parts, plain_name(marked->event));
  rf_fail(RF_USAGE,
          "%s: event %lld comes again with another %s, and so is another event; keep them apart "
          "with the source's `tables: {%s: {columns: {event: [%s]}}}` in YAML",
          stored_place(pool, marked->rows, row), (long long)number, name, marked->table,
          rf_join_names(pool, parts, ", "));
}

static void read_mark(RfPool *pool, const EventIndex *index, const MarkedRows *marked, int mark,
                      int64_t *marks) {
  const StoredTable *table = marked->rows;
  int64_t *numbers = NEW(pool, int64_t, block_rows(table, 0)),
          *values = NEW(pool, int64_t, block_rows(table, 0));
  const EventRows *event = index->events;
  for (int64_t first = 0; first < table->n_rows; first += ROWS_IN_BLOCK) {
    const int count = block_rows(table, first);
    if (marked->event->name) read_identifiers(pool, table, marked->event, first, count, numbers);
    read_values(pool, table, &marked->columns[mark], first, count, values);
    for (int row = 0; row < count; row++) {
      if (marked->event->name && event->number != numbers[row])
        event = find_event(index, numbers[row]);
      if (!marked->event->name && marked->are_entries) event = &index->events[first + row];
      int64_t *known = &marks[(event - index->events) * marked->count + mark];
      if (differ(*known, values[row]))
        refuse_joining(pool, marked, mark, first + row, event->number);
      if (*known == unknown) *known = values[row];
    }
  }
}

Marks read_marks(RfPool *pool, const EventIndex *index, MarkedRows marked) {
  Marks marks = {.path = marked.rows->file->path};
  bool any = false;
  for (int mark = 0; mark < marked.count; mark++) any |= marked.columns[mark].name != NULL;
  if (!any) return marks;

  int64_t *values = NEW(pool, int64_t, index->count * marked.count);
  for (int64_t i = 0; i < index->count * marked.count; i++) values[i] = unknown;
  for (int mark = 0; mark < marked.count; mark++) {
    const StoredColumn *column = &marked.columns[mark];
    rf_add_name(pool, &marks.names, column->name ? plain_name(column) : NULL);
    RfPool *scratch = rf_pool_new(pool);
    if (column->name) read_mark(scratch, index, &marked, mark, values);
    rf_pool_free(scratch);
  }
  marks.values = values;
  return marks;
}
