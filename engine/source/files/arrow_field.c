#include "engine/source/files/arrow_field.h"

#include <math.h>

#include "engine/backend/gpu_memory.h"

static _Noreturn void refuse_malformed(const char *place, const char *fault) {
  rf_fail(RF_USAGE, "%s: not a valid Arrow array: %s", place, fault);
}

const char *name_of(ArrowField field) { return field.schema->name ? field.schema->name : ""; }
static bool has_format(ArrowField field, const char *format) {
  return rf_same_text(field.schema->format, format);
}

static const void *on_host(ArrowField field, const void *buffer, int64_t bytes) {
  const int gpu = gpu_holding(buffer);
  if (gpu == NO_GPU) return buffer;
  void *copy = NEW(field.pool, char, bytes);
  check_gpu_memory(field.place, gpu_read(gpu, copy, buffer, (size_t)bytes));
  return copy;
}

static const void *bits_on_host(ArrowField field, const void *bits) {
  return on_host(field, bits, (field.first + field.count + 7) / 8);
}

// The values of a column, or the offsets of a list.
static const char *second_buffer(ArrowField field) {
  if (field.count == 0) return "";
  if (field.array->n_buffers != 2 || !field.array->buffers[1])
    refuse_malformed(field.place, "a buffer is missing");
  return field.array->buffers[1];
}

static RfValueType offset_type(ArrowField list) {
  return has_format(list, "+L") ? TYPE_I64 : TYPE_I32;
}

ArrowField field_rows(RfPool *pool, const struct ArrowSchema *schema,
                      const struct ArrowArray *array, int64_t first, int64_t count,
                      const char *place) {
  if (!schema || !array || !schema->release || !array->release)
    refuse_malformed(place, "it is missing, or was released");
  if (!schema->format || schema->n_children != array->n_children || array->n_children < 0 ||
      (array->n_children && !(schema->children && array->children)) ||
      (array->n_buffers && !array->buffers))
    refuse_malformed(place, "it does not match its schema");
  if (array->offset < 0 || count < 0 || first + count > array->length)
    refuse_malformed(place, "a child is shorter than its parent needs");
  ArrowField field = {schema, array, array->offset + first, count, place, .pool = pool};
  if (array->n_buffers && array->null_count && array->buffers[0])
    field.valid = bits_on_host(field, array->buffers[0]);
  if (is_list(schema))
    field.offsets = on_host(field, second_buffer(field),
                            (field.first + count + 1) * (int64_t)rf_value_size(offset_type(field)));
  return field;
}

ArrowField child_of(ArrowField parent, int64_t child) {
  return field_rows(parent.pool, parent.schema->children[child], parent.array->children[child],
                    parent.first, parent.count, parent.place);
}

static bool bit_at(const void *bits, int64_t at) {
  return ((const uint8_t *)bits)[at / 8] >> (at % 8) & 1;
}

int64_t first_null(ArrowField field) {
  for (int64_t row = 0; field.valid && row < field.count; row++)
    if (!bit_at(field.valid, field.first + row)) return row;
  return -1;
}

// Its size is 0 if it is no number.
static Encoding encoding_in(ArrowField field) {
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

int64_t offset_at(ArrowField list, int64_t row) {
  if (list.count == 0) return 0;
  return rf_integer_at(offset_type(list), list.offsets, list.first + row);
}

bool is_list(const struct ArrowSchema *schema) {
  return (rf_same_text(schema->format, "+l") || rf_same_text(schema->format, "+L")) &&
         schema->n_children == 1 && schema->children[0];
}

ArrowField items_of(ArrowField list) {
  for (int64_t row = 0; row < list.count; row++)
    if (offset_at(list, row) < 0 || offset_at(list, row + 1) < offset_at(list, row))
      refuse_malformed(list.place, "its offsets do not rise from 0");
  const int64_t start = offset_at(list, 0);
  return field_rows(list.pool, list.schema->children[0], list.array->children[0], start,
                    offset_at(list, list.count) - start, list.place);
}

static const char *row_text(RfPool *pool, const MemoryTable *table, int64_t row) {
  for (const EventRows *event = table->index ? table->index->events : NULL; event; event++)
    if (row < event->first + event->count)
      return rf_text(pool, "event %lld, row %lld", (long long)event->number,
                     (long long)(row - event->first));
  return rf_text(pool, "row %lld", (long long)table->first_row + row);
}

// pandas saves NaN as a null, and a result has nulls where an integer means "none".
static MemoryColumn with_nans(RfPool *pool, ArrowField field, MemoryColumn column) {
  const int64_t size = column.encoding.size, bytes = field.count * size;
  char *raw = rf_pool_copy(pool, on_host(field, column.values, bytes), (size_t)bytes);
  double *values = NEW(pool, double, field.count);
  const bool is_whole = column.encoding.kind != KIND_REAL;
  for (int64_t row = 0; row < field.count; row++) {
    if (row % MAX_CONVERTED == 0)
      convert_values(column.encoding, raw + row * size,
                     (int)(field.count - row < MAX_CONVERTED ? field.count - row : MAX_CONVERTED),
                     TYPE_F64, values + row);
    if (!bit_at(field.valid, field.first + row)) values[row] = (double)NAN;
    if (is_whole && fabs(values[row]) >= 0x1p53) return column; // it may have been rounded
  }
  return (MemoryColumn){.nulls_are_nan = true,
                        .encoding = encoding_of(TYPE_F64),
                        .values = (const char *)values,
                        .n_values = field.count};
}

static MemoryColumn import_numbers(RfPool *pool, ArrowField field) {
  MemoryColumn column = {.encoding = encoding_in(field), .n_values = field.count};
  if (column.encoding.size == 0) {
    column.problem =
        rf_text(pool, "does not hold plain numbers: its Arrow format is '%.40s'%s",
                field.schema->format, field.schema->dictionary ? ", of a dictionary" : "");
  } else if (has_format(field, "b")) {
    const void *bits = bits_on_host(field, second_buffer(field));
    char *bytes = NEW(pool, char, field.count);
    for (int64_t row = 0; row < field.count; row++) bytes[row] = bit_at(bits, field.first + row);
    column.values = bytes;
  } else {
    column.values = second_buffer(field) + (field.count ? field.first * column.encoding.size : 0);
    const int gpu = gpu_holding(column.values);
    column.on_gpu = gpu != NO_GPU;
    if (column.on_gpu) check_gpu_memory(field.place, gpu_await(gpu, NULL));
  }
  return column.problem || first_null(field) < 0 ? column : with_nans(pool, field, column);
}

static MemoryColumn import_lists(RfPool *pool, ArrowField list, const MemoryTable *table) {
  const ArrowField items = items_of(list);
  MemoryColumn column = import_numbers(pool, items);
  if (column.problem) return column;
  int64_t *lengths = NEW(pool, int64_t, list.count);
  for (int64_t entry = 0; entry < list.count; entry++)
    lengths[entry] = offset_at(list, entry + 1) - offset_at(list, entry);
  column.lengths = lengths;

  int64_t entry = first_null(list), item = first_null(items);
  column.nulls_are_nan &= entry < 0;
  if (entry < 0 && item >= 0)
    for (entry = 0; item >= lengths[entry]; entry++) item -= lengths[entry];
  if (entry >= 0)
    column.problem = rf_text(pool, "has a null (entry %lld)", (long long)table->first_row + entry);
  return column;
}

static MemoryColumn import_column(RfPool *pool, ArrowField field, const MemoryTable *table) {
  if (is_list(field.schema)) return import_lists(pool, field, table);
  MemoryColumn column = import_numbers(pool, field);
  const int64_t null = column.problem ? -1 : first_null(field);
  if (null >= 0) column.problem = rf_text(pool, "has a null (%s)", row_text(pool, table, null));
  return column;
}

void import_columns(RfPool *pool, ArrowField rows, MemoryTable *table) {
  if (!has_format(rows, "+s"))
    rf_fail(RF_USAGE, "%s: expected an Arrow struct array, not the format '%.40s'", rows.place,
            rows.schema->format);
  const int64_t null = first_null(rows);
  if (null >= 0) rf_fail(RF_USAGE, "%s: %s is null", rows.place, row_text(pool, table, null));
  table->n_rows = rows.count;
  table->columns = NEW(pool, MemoryColumn, rows.array->n_children);
  for (int64_t i = 0; i < rows.array->n_children; i++) {
    const ArrowField column = child_of(rows, i);
    rf_add_name(pool, &table->names, rf_text(pool, "%s", name_of(column)));
    table->columns[i] = import_column(pool, column, table);
  }
}
