#include "engine/source/files/memory_table.h"

const MemoryTable *use_given(GivenTables given, const char *source, const char *name) {
  GivenTable *found = NULL;
  for (int i = 0; i < given.count; i++) {
    GivenTable *table = &given.items[i];
    if (!rf_same_text(table->content->name, name)) continue;
    if (rf_same_text(table->source, source) || (!table->source && !found)) found = table;
  }
  if (found) found->used = true;
  return found ? found->content : NULL;
}

static int readable_column(RfPool *pool, const MemoryTable *given, const WantedColumn *wanted) {
  const int found = choose_column(pool, given->names, wanted, given->place);
  if (found < 0) return -1;
  const MemoryColumn *column = &given->columns[found];
  if (!column->problem || (column->nulls_are_nan && (wanted->not_finite || wanted->if_readable)))
    return found;
  if (wanted->if_readable) return -1;
  rf_fail(RF_USAGE, "%s: column '%s' %s", given->place, given->names.items[found], column->problem);
}

static bool has_lengths_of(const MemoryTable *given, int column, int model, bool required) {
  const int64_t *lengths = given->columns[column].lengths, *due = given->columns[model].lengths;
  for (int64_t entry = 0; entry < given->n_rows; entry++) {
    if (lengths[entry] == due[entry]) continue;
    if (!required) return false;
    rf_fail(RF_USAGE,
            "%s, entry %lld: column '%s' has %lld values but '%s' has %lld; the lists of an entry "
            "must be as long",
            given->place, (long long)entry + given->first_row, given->names.items[column],
            (long long)lengths[entry], given->names.items[model], (long long)due[entry]);
  }
  return true;
}

static StoredColumn repeated(RfPool *pool, const StoredTable *entries, StoredColumn column,
                             const MemoryColumn *model) {
  const size_t size = (size_t)column.encoding.size;
  char *by_entry = rf_pool_alloc(pool, (size_t)entries->n_rows, size);
  read_raw(entries, &column, 0, entries->n_rows, by_entry);
  char *values = rf_pool_alloc(pool, (size_t)model->n_values, size);
  for (int64_t entry = 0, row = 0; row < model->n_values; entry++)
    for (const int64_t end = row + model->lengths[entry]; row < end; row++)
      memcpy(values + (size_t)row * size, by_entry + (size_t)entry * size, size);
  column.memory = values;
  column.on_gpu = false;
  return column;
}

static void add_entries(RfPool *pool, StoredTable *table, const MemoryColumn *model) {
  StoredTable *entries = rf_pool_copy(pool, table, sizeof *table);
  entries->columns = NEW(pool, StoredColumn, table->n_columns);
  entries->lengths = (StoredColumn){
      .name = "lengths", .encoding = encoding_of(TYPE_I64), .memory = (const char *)model->lengths};
  table->entries = entries;
  table->n_rows = model->n_values;
}

StoredTable *read_memory_table(RfPool *pool, const MemoryTable *given, int n_wanted,
                               const WantedColumn *wanted) {
  StoredTable *table = NEW(pool, StoredTable, 1);
  *table = (StoredTable){
      .cache = cache_in_memory(pool),
      .file = rf_pool_copy(pool, &(FileStamp){.path = rf_text(pool, "%s", given->place)},
                           sizeof(FileStamp)),
      .names = given->names,
      .n_rows = given->n_rows,
      .n_columns = n_wanted,
      .columns = NEW(pool, StoredColumn, n_wanted)};
  int *found = NEW(pool, int, n_wanted), model = -1; // the first that has lists
  for (int i = 0; i < n_wanted; i++) {
    found[i] = readable_column(pool, given, &wanted[i]);
    if (model < 0 && found[i] >= 0 && given->columns[found[i]].lengths && !wanted[i].if_readable)
      model = found[i];
  }
  if (model >= 0) add_entries(pool, table, &given->columns[model]);

  for (int i = 0; i < n_wanted; i++) {
    if (found[i] < 0) continue;
    const MemoryColumn *from = &given->columns[found[i]];
    const StoredColumn column = {.name = given->names.items[found[i]],
                                 .encoding = from->encoding,
                                 .memory = from->values,
                                 .on_gpu = from->on_gpu};
    if (from->lengths) {
      if (model >= 0 && has_lengths_of(given, found[i], model, !wanted[i].if_readable))
        table->columns[i] = column;
    } else if (model < 0) {
      table->columns[i] = column;
    } else if (wanted[i].per_event) {
      table->entries->columns[i] = column;
    } else {
      table->columns[i] = repeated(pool, table->entries, column, &given->columns[model]);
    }
  }
  return table;
}
