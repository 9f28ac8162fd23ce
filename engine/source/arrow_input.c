#include "engine/source/arrow_input.h"

// Some rows of an array. Arrow adds the offsets of all the structs around it, and `first` has them.
typedef struct {
  const struct ArrowSchema *schema;
  const struct ArrowArray *array;
  int64_t first, count;
  const char *place;
} Field;

static _Noreturn void refuse_malformed(const char *place, const char *fault) {
  rf_fail(RF_USAGE, "%s: not a valid Arrow array: %s", place, fault);
}

static const char *name_of(Field field) { return field.schema->name ? field.schema->name : ""; }
static bool has_format(Field field, const char *format) {
  return rf_same_text(field.schema->format, format);
}

static Field rows_of(const struct ArrowSchema *schema, const struct ArrowArray *array,
                     int64_t first, int64_t count, const char *place) {
  if (!schema || !array || !schema->release || !array->release)
    refuse_malformed(place, "it is missing, or was released");
  if (!schema->format || schema->n_children != array->n_children || array->n_children < 0 ||
      (array->n_children && !(schema->children && array->children)) ||
      (array->n_buffers && !array->buffers))
    refuse_malformed(place, "it does not match its schema");
  if (array->offset < 0 || count < 0 || first + count > array->length)
    refuse_malformed(place, "a child is shorter than its parent needs");
  return (Field){schema, array, array->offset + first, count, place};
}

static Field child_of(Field parent, int64_t child) {
  return rows_of(parent.schema->children[child], parent.array->children[child], parent.first,
                 parent.count, parent.place);
}

static bool bit_at(const void *bits, int64_t at) {
  return ((const uint8_t *)bits)[at / 8] >> (at % 8) & 1;
}

// -1 if there is none.
static int64_t first_null(Field field) {
  const void *valid = field.array->n_buffers ? field.array->buffers[0] : NULL;
  for (int64_t row = 0; valid && field.array->null_count && row < field.count; row++)
    if (!bit_at(valid, field.first + row)) return row;
  return -1;
}

// The values of a column, or the offsets of a list.
static const char *second_buffer(Field field) {
  if (field.count == 0) return "";
  if (field.array->n_buffers != 2 || !field.array->buffers[1])
    refuse_malformed(field.place, "a buffer is missing");
  return field.array->buffers[1];
}

// Its size is 0 if it is no number.
static Encoding encoding_in(Field field) {
  static const struct {
    const char *format;
    NumberKind kind;
    int size;
  } numbers[] = {{"c", KIND_SIGNED, 1},   {"s", KIND_SIGNED, 2},   {"i", KIND_SIGNED, 4},
                 {"l", KIND_SIGNED, 8},   {"C", KIND_UNSIGNED, 1}, {"S", KIND_UNSIGNED, 2},
                 {"I", KIND_UNSIGNED, 4}, {"L", KIND_UNSIGNED, 8}, {"b", KIND_UNSIGNED, 1},
                 {"e", KIND_REAL, 2},     {"f", KIND_REAL, 4},     {"g", KIND_REAL, 8}};
  for (int i = 0; i < COUNT_OF(numbers) && !field.schema->dictionary; i++)
    if (has_format(field, numbers[i].format))
      return (Encoding){numbers[i].kind, numbers[i].size, false};
  return (Encoding){0};
}

static const char *row_text(RfPool *pool, const EventIndex *events, int64_t row) {
  for (const EventRows *event = events ? events->events : NULL; event; event++)
    if (row < event->first + event->count)
      return rf_text(pool, "event %lld, row %lld", (long long)event->number,
                     (long long)(row - event->first));
  return rf_text(pool, "row %lld", (long long)row);
}

// A column's problem matters only if something reads it.
static MemoryColumn import_column(RfPool *pool, Field field, const EventIndex *events) {
  MemoryColumn column = {.encoding = encoding_in(field)};
  const int64_t null = column.encoding.size ? first_null(field) : -1;
  if (column.encoding.size == 0) {
    column.problem =
        rf_text(pool, "does not hold plain numbers: its Arrow format is '%.40s'%s",
                field.schema->format, field.schema->dictionary ? ", of a dictionary" : "");
  } else if (null >= 0) {
    column.problem = rf_text(pool, "has a null (%s)", row_text(pool, events, null));
  } else if (has_format(field, "b")) {
    const char *bits = second_buffer(field);
    char *bytes = NEW(pool, char, field.count);
    for (int64_t row = 0; row < field.count; row++) bytes[row] = bit_at(bits, field.first + row);
    column.values = bytes;
  } else {
    column.values = second_buffer(field) + (field.count ? field.first * column.encoding.size : 0);
  }
  return column;
}

static void require_struct(RfPool *pool, Field field, const EventIndex *events) {
  if (!has_format(field, "+s"))
    rf_fail(RF_USAGE, "%s: expected an Arrow struct array, not the format '%.40s'", field.place,
            field.schema->format);
  const int64_t null = first_null(field);
  if (null >= 0) rf_fail(RF_USAGE, "%s: %s is null", field.place, row_text(pool, events, null));
}

static void import_columns(RfPool *pool, Field rows, const EventIndex *events, MemoryTable *table) {
  require_struct(pool, rows, events);
  table->n_rows = rows.count;
  table->columns = NEW(pool, MemoryColumn, rows.array->n_children);
  for (int64_t i = 0; i < rows.array->n_children; i++) {
    const Field column = child_of(rows, i);
    rf_add_name(pool, &table->names, rf_text(pool, "%s", name_of(column)));
    table->columns[i] = import_column(pool, column, events);
  }
}

const MemoryTable *import_arrow_table(RfPool *pool, const char *name,
                                      const struct ArrowSchema *schema,
                                      const struct ArrowArray *array) {
  MemoryTable *table = NEW(pool, MemoryTable, 1);
  table->name = rf_text(pool, "%s", name);
  table->place = rf_text(pool, "the table '%s' in memory", name);
  import_columns(pool, rows_of(schema, array, 0, array->length, table->place), NULL, table);
  table->index = (EventIndex){.count = 1, .events = NEW(pool, EventRows, 1)};
  table->index.events->count = table->n_rows;
  return table;
}

static int64_t offset_at(Field list, int64_t row) {
  if (list.count == 0) return 0;
  return rf_integer_at(has_format(list, "+L") ? TYPE_I64 : TYPE_I32, second_buffer(list),
                       list.first + row);
}

static MemoryTable import_list(RfPool *pool, Field list, const int64_t *numbers) {
  MemoryTable table = {.name = rf_text(pool, "%s", name_of(list)),
                       .place = rf_text(pool, "the pushed table '%s'", name_of(list)),
                       .index = {.count = list.count, .events = NEW(pool, EventRows, list.count)}};
  list.place = table.place;
  const int64_t null = first_null(list), start = offset_at(list, 0);
  if (null >= 0)
    rf_fail(RF_USAGE, "%s: event %lld has a null in place of a list; give an empty list",
            table.place, (long long)numbers[null]);
  for (int64_t e = 0; e < list.count; e++) {
    const int64_t first = offset_at(list, e), end = offset_at(list, e + 1);
    if (first < 0 || end < first) refuse_malformed(table.place, "its offsets do not rise from 0");
    table.index.events[e] = (EventRows){numbers[e], first - start, end - first};
  }
  import_columns(pool,
                 rows_of(list.schema->children[0], list.array->children[0], start,
                         offset_at(list, list.count) - start, table.place),
                 &table.index, &table);
  return table;
}

static bool is_list_of_structs(Field field) {
  return (has_format(field, "+l") || has_format(field, "+L")) && field.schema->n_children == 1 &&
         field.schema->children[0] && rf_same_text(field.schema->children[0]->format, "+s");
}

static int64_t *event_numbers(RfPool *pool, Field events) {
  MemoryTable table = {.place = events.place};
  import_columns(pool, events, NULL, &table);
  const WantedColumn wanted = {rf_split_text(pool, "event", " "), TYPE_I64, false};
  const StoredTable *stored = read_memory_table(pool, &table, 1, &wanted);
  if (!stored->columns->name)
    rf_fail(RF_USAGE, "%s: no column 'event', which gives each row its event's number",
            table.place);
  int64_t *numbers = NEW(pool, int64_t, events.count);
  const int64_t good = read_converted(stored, stored->columns, 0, events.count, TYPE_I64, numbers);
  if (good < events.count)
    reject_value(stored, stored->columns, good, TYPE_I64,
                 rf_text(pool, "%s, row %lld", table.place, (long long)good));
  return numbers;
}

const MemoryBatch *import_arrow_batch(RfPool *pool, const struct ArrowSchema *schema,
                                      const struct ArrowDeviceArray *events) {
  const char *place = "the pushed batch";
  if (events->device_type != ARROW_DEVICE_CPU && events->device_type != ARROW_DEVICE_CUDA_HOST)
    rf_fail(RF_USAGE, "%s: its device_type is %d; it must be in host memory (ARROW_DEVICE_CPU)",
            place, events->device_type);
  if (events->sync_event) rf_fail(RF_USAGE, "%s: wait for its sync_event before the push", place);
  const Field rows = rows_of(schema, &events->array, 0, events->array.length, place);
  MemoryBatch *batch = NEW(pool, MemoryBatch, 1);
  *batch = (MemoryBatch){.n_events = rows.count,
                         .numbers = event_numbers(pool, rows),
                         .tables = NEW(pool, MemoryTable, rows.array->n_children)};
  for (int64_t i = 0; i < rows.array->n_children; i++) {
    const Field field = child_of(rows, i);
    if (!is_list_of_structs(field)) continue;
    if (rf_find_name(batch->names, name_of(field)) >= 0)
      rf_fail(RF_USAGE, "%s: the table '%s' is there twice", place, name_of(field));
    MemoryTable *table = &batch->tables[batch->names.count];
    *table = import_list(pool, field, batch->numbers);
    rf_add_name(pool, &batch->names, table->name);
  }
  return batch;
}
