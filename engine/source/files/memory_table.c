#include "engine/source/files/memory_table.h"

StoredTable *read_memory_table(RfPool *pool, const MemoryTable *given, int n_wanted,
                               const WantedColumn *wanted) {
  StoredTable *table = NEW(pool, StoredTable, 1);
  *table = (StoredTable){
      .cache = cache_new(pool, NULL),
      .file = rf_pool_copy(pool, &(FileStamp){.path = given->place}, sizeof(FileStamp)),
      .names = given->names,
      .n_rows = given->n_rows,
      .n_columns = n_wanted,
      .columns = NEW(pool, StoredColumn, n_wanted)};
  for (int i = 0; i < n_wanted; i++) {
    const int found = choose_column(pool, given->names, &wanted[i], given->place);
    if (found < 0) continue;
    const MemoryColumn *column = &given->columns[found];
    const char *name = given->names.items[found];
    if (column->problem)
      rf_fail(RF_USAGE, "%s: column '%s' %s", given->place, name, column->problem);
    table->columns[i] =
        (StoredColumn){.name = name, .encoding = column->encoding, .memory = column->values};
  }
  return table;
}
