#include "engine/table.h"

int find_column(const TableType *type, const char *name) {
  for (int column = 0; column < type->n_columns; column++)
    if (same_text(type->columns[column].name, name)) return column;
  return -1;
}

ColumnSet column_set(const TableType *type, const char *names) {
  if (same_text(names, "*")) return ~(ColumnSet)0 >> (MAX_COLUMNS - type->n_columns);
  ColumnSet set = 0;
  while (names && *(names += strspn(names, " "))) {
    char name[64];
    const size_t length = strcspn(names, " ");
    snprintf(name, sizeof name, "%.*s", (int)length, names);
    const int column = find_column(type, name);
    if (column < 0) fail(STATUS_FAILED, "table type %s has no column '%s'", type->name, name);
    set |= column_bit(column);
    names += length;
  }
  return set;
}

ColumnSet public_columns(const TableType *type) {
  ColumnSet set = 0;
  for (int column = 0; column < type->n_columns; column++)
    if (type->columns[column].type != TYPE_OPAQUE) set |= column_bit(column);
  return set & ~column_set(type, type->internal);
}

Names column_names(Pool *pool, const TableType *type, ColumnSet set) {
  Names names = {0};
  FOR_COLUMNS (column, type, set) add_name(pool, &names, type->columns[column].name);
  return names;
}

static size_t view_size(const TableType *type) {
  return offsetof(Table, columns) + (size_t)type->n_columns * sizeof(void *);
}

void table_from_view(Table *table, const TableType *type, const void *view) {
  *table = (Table){0};
  memcpy(table, view, view_size(type));
}

void table_to_view(const Table *table, const TableType *type, void *view) {
  memcpy(view, table, view_size(type));
}

void allocate_view(Pool *pool, const TableType *type, const char *columns, int32_t n_rows,
                   void *view) {
  Table table = {.rows.count = n_rows};
  const ColumnSet set = column_set(type, columns);
  FOR_COLUMNS (column, type, set) {
    table.columns[column] = pool_alloc(pool, (size_t)n_rows, type->columns[column].size);
  }
  table_to_view(&table, type, view);
}

size_t value_size(ValueType type) {
  static const size_t sizes[] = {[TYPE_I8] = 1,  [TYPE_U8] = 1,  [TYPE_I16] = 2,   [TYPE_U16] = 2,
                                 [TYPE_I32] = 4, [TYPE_U32] = 4, [TYPE_I64] = 8,   [TYPE_U64] = 8,
                                 [TYPE_F32] = 4, [TYPE_F64] = 8, [TYPE_OPAQUE] = 0};
  return sizes[type];
}

bool is_real(ValueType type) { return type == TYPE_F32 || type == TYPE_F64; }

int64_t integer_at(ValueType type, const void *values, int64_t row) {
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

double real_at(ValueType type, const void *values, int64_t row) {
  if (type == TYPE_F32) return (double)((const float *)values)[row];
  if (type == TYPE_F64) return ((const double *)values)[row];
  if (type == TYPE_U64) return (double)((const uint64_t *)values)[row];
  return (double)integer_at(type, values, row);
}

const char *name_in_file(Pool *pool, const FileTable *table, const char *column) {
  const Names words = split_text(pool, table->aliases, " =");
  for (int i = 0; i + 1 < words.count; i += 2)
    if (same_text(words.items[i], column)) return words.items[i + 1];
  return column;
}
