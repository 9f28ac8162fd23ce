#include "recoflow/table.h"

int rf_find_column(const RfTableType *type, const char *name) {
  for (int column = 0; column < type->n_columns; column++)
    if (rf_same_text(type->columns[column].name, name)) return column;
  return -1;
}

RfColumnSet rf_column_set(const RfTableType *type, const char *names) {
  if (rf_same_text(names, "*")) return ~(RfColumnSet)0 >> (MAX_COLUMNS - type->n_columns);
  RfColumnSet set = 0;
  while (names && *(names += strspn(names, " "))) {
    char name[64];
    const size_t length = strcspn(names, " ");
    snprintf(name, sizeof name, "%.*s", (int)length, names);
    const int column = rf_find_column(type, name);
    if (column < 0) rf_fail(RF_FAILED, "table type %s has no column '%s'", type->name, name);
    set |= column_bit(column);
    names += length;
  }
  return set;
}

RfColumnSet rf_public_columns(const RfTableType *type) {
  RfColumnSet set = 0;
  for (int column = 0; column < type->n_columns; column++)
    if (type->columns[column].type != TYPE_OPAQUE) set |= column_bit(column);
  return set & ~rf_column_set(type, type->internal);
}

RfNames rf_column_names(RfPool *pool, const RfTableType *type, RfColumnSet set) {
  RfNames names = {0};
  FOR_COLUMNS (column, type, set) rf_add_name(pool, &names, type->columns[column].name);
  return names;
}

static size_t view_size(const RfTableType *type) {
  return offsetof(RfTable, columns) + (size_t)type->n_columns * sizeof(void *);
}

void rf_table_from_view(RfTable *table, const RfTableType *type, const void *view) {
  *table = (RfTable){0};
  memcpy(table, view, view_size(type));
}

void rf_table_to_view(const RfTable *table, const RfTableType *type, void *view) {
  memcpy(view, table, view_size(type));
}

void rf_allocate_view(RfPool *pool, const RfTableType *type, const char *columns, int32_t n_rows,
                      void *view) {
  RfTable table = {.rows.count = n_rows};
  const RfColumnSet set = rf_column_set(type, columns);
  FOR_COLUMNS (column, type, set) {
    table.columns[column] = rf_pool_alloc(pool, (size_t)n_rows, type->columns[column].size);
  }
  rf_table_to_view(&table, type, view);
}

size_t rf_value_size(RfValueType type) {
  static const size_t sizes[] = {[TYPE_I8] = 1,  [TYPE_U8] = 1,  [TYPE_I16] = 2,   [TYPE_U16] = 2,
                                 [TYPE_I32] = 4, [TYPE_U32] = 4, [TYPE_I64] = 8,   [TYPE_U64] = 8,
                                 [TYPE_F32] = 4, [TYPE_F64] = 8, [TYPE_OPAQUE] = 0};
  return sizes[type];
}

bool rf_is_real(RfValueType type) { return type == TYPE_F32 || type == TYPE_F64; }

int64_t rf_integer_at(RfValueType type, const void *values, int64_t row) {
  switch (type) {
  case TYPE_I8:
    return ((const int8_t *)values)[row];
  case TYPE_U8:
    return ((const uint8_t *)values)[row];
  case TYPE_I16:
    return ((const int16_t *)values)[row];
  case TYPE_U16:
    return ((const uint16_t *)values)[row];
  case TYPE_I32:
    return ((const int32_t *)values)[row];
  case TYPE_U32:
    return ((const uint32_t *)values)[row];
  default:
    return ((const int64_t *)values)[row];
  }
}

double rf_real_at(RfValueType type, const void *values, int64_t row) {
  if (type == TYPE_F32) return (double)((const float *)values)[row];
  if (type == TYPE_F64) return ((const double *)values)[row];
  if (type == TYPE_U64) return (double)((const uint64_t *)values)[row];
  return (double)rf_integer_at(type, values, row);
}

const char *rf_name_in_file(RfPool *pool, const RfFileTable *table, const char *column) {
  const RfNames words = rf_split_text(pool, table->aliases, " =");
  for (int i = 0; i + 1 < words.count; i += 2)
    if (rf_same_text(words.items[i], column)) return words.items[i + 1];
  return column;
}
