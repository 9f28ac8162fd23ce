#include "recoflow/table.h"

int rf_find_column(const RfTableType *type, const char *name) {
  for (int column = 0; column < type->n_columns; column++)
    if (rf_same_text(type->columns[column].name, name)) return column;
  return -1;
}

int rf_bind_column(const RfTableType *type, const RfColumn *listed) {
  const int column = rf_find_column(type, listed->name);
  return column >= 0 && type->columns[column].type == listed->type &&
                 type->columns[column].size == listed->size
             ? column
             : -1;
}

RfColumnSet rf_known_columns(const RfTableType *type, const char *names,
                             char unknown[COLUMN_NAME_SIZE]) {
  *unknown = 0;
  if (rf_same_text(names, "*"))
    return type->n_columns ? ~(RfColumnSet)0 >> (MAX_COLUMNS - type->n_columns) : 0;
  RfColumnSet set = 0;
  while (names && *(names += strspn(names, " "))) {
    const size_t length = strcspn(names, " ");
    char name[COLUMN_NAME_SIZE] = "";
    memcpy(name, names, length < sizeof name ? length : sizeof name - 1);
    const int column = rf_find_column(type, name);
    if (column < 0)
      memcpy(unknown, name, sizeof name);
    else
      set |= column_bit(column);
    names += length;
  }
  return set;
}

RfColumnSet rf_column_set(const RfTableType *type, const char *names) {
  char unknown[COLUMN_NAME_SIZE];
  const RfColumnSet set = rf_known_columns(type, names, unknown);
  if (*unknown) rf_fail(RF_FAILED, "table type %s has no column '%s'", type->name, unknown);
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

static int column_in_view(const RfTableType *type, const RfView *view, int position) {
  const int column = rf_bind_column(type, &view->columns[position]);
  if (column < 0)
    rf_fail(RF_FAILED, "the view %s does not fit the table %s, which has no column %s of that type",
            view->name, type->name, view->columns[position].name);
  return column;
}

void rf_table_from_view(RfTable *table, const RfTableType *type, RfViewAt view) {
  *table = (RfTable){.rows = *view_rows(view)};
  for (int i = 0; i < view.view->n_columns; i++)
    table->columns[column_in_view(type, view.view, i)] = view_column(view, i);
}

void rf_table_to_view(const RfTable *table, const RfTableType *type, RfViewAt view) {
  *view_rows(view) = table->rows;
  for (int i = 0; i < view.view->n_columns; i++)
    set_view_column(view, i, table->columns[column_in_view(type, view.view, i)]);
}

void rf_allocate_view(RfPool *pool, const RfTableType *type, const char *columns, int32_t n_rows,
                      RfViewAt view) {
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

const char *rf_name_in_file(RfPool *pool, const RfFileTable *table, const char *column) {
  const RfNames words = rf_split_text(pool, table->aliases, " =");
  for (int i = 0; i + 1 < words.count; i += 2)
    if (rf_same_text(words.items[i], column)) return words.items[i + 1];
  return column;
}
