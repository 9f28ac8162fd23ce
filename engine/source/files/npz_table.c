#include "engine/source/files/npz_table.h"

#include "engine/source/files/archive.h"
#include "engine/source/files/npy.h"

enum {
  PIECE_SIZE = 1 << 18,
  // Reading an uncompressed array only for its checksum would hold up the start of a large run.
  ALWAYS_CHECKED_SIZE = 16 << 20,
};

// Fills table->names, and returns the entry of each.
static const ArchiveEntry *list_arrays(RfPool *pool, RfPool *scratch, StoredTable *table) {
  int n_entries = 0;
  const ArchiveEntry *entries = archive_entries(scratch, table->cache, table->file, &n_entries);
  ArchiveEntry *arrays = NEW(scratch, ArchiveEntry, n_entries);
  for (int i = 0; i < n_entries; i++) {
    const char *name = entries[i].name;
    if (!rf_ends_with(name, ".npy")) continue;
    arrays[table->names.count] = entries[i];
    rf_add_name(pool, &table->names,
                rf_text(pool, "%.*s", (int)(strlen(name) - strlen(".npy")), name));
  }
  if (table->names.count == 0)
    rf_fail(RF_USAGE,
            "%s: a zip archive without NumPy arrays; unpack it, or save a spreadsheet as CSV",
            table->file->path);
  return arrays;
}

static StoredColumn store_array(RfPool *pool, const StoredTable *table, const char *name,
                                const ArchiveEntry *entry, int64_t *n_rows) {
  RfPool *scratch = rf_pool_new(pool);
  EntryReader *reader = entry_open(scratch, table->cache, table->file, entry);
  char *piece = NEW(scratch, char, PIECE_SIZE);
  size_t size = entry_read(reader, piece, NPY_MAX_HEADER);
  NpyArray array;
  const char *problem = npy_parse(piece, size, &array);
  if (!problem && (int64_t)array.header_size + array.count * array.encoding.size != entry->size)
    problem = "is cut short or damaged";
  if (problem) rf_fail(RF_USAGE, "%s: array '%s' %s", table->file->path, name, problem);

  const bool compressed = entry->method != 0;
  const int64_t start = compressed ? cache_reserve(table->cache, entry->size) : entry->start;
  if (compressed || entry->size <= ALWAYS_CHECKED_SIZE)
    for (int64_t done = 0; size > 0; size = entry_read(reader, piece, PIECE_SIZE)) {
      if (compressed) cache_write(table->cache, start + done, piece, size);
      done += (int64_t)size;
    }
  rf_pool_free(scratch);

  *n_rows = array.count;
  StoredColumn column =
      whole_column(pool, name, array.encoding, start + (int64_t)array.header_size);
  column.in_place = compressed ? NULL : table->file;
  return column;
}

// Whether it is an array of numbers with a value for each row.
static bool is_column(RfPool *pool, const StoredTable *table, const ArchiveEntry *entry) {
  char *header = NEW(pool, char, NPY_MAX_HEADER);
  const size_t size =
      entry_read(entry_open(pool, table->cache, table->file, entry), header, NPY_MAX_HEADER);
  NpyArray array;
  return !npy_parse(header, size, &array) && array.count == table->n_rows;
}

void read_npz_table(RfPool *pool, StoredTable *table, const WantedColumn *wanted) {
  const char *path = table->file->path;
  RfPool *scratch = rf_pool_new(pool);
  const ArchiveEntry *arrays = list_arrays(pool, scratch, table);

  int *positions = NEW(scratch, int, table->n_columns);
  double decoded_bytes = 0;
  for (int i = 0; i < table->n_columns; i++) {
    positions[i] = choose_column(pool, table->names, &wanted[i], path);
    if (positions[i] >= 0 && !wanted[i].if_readable)
      decoded_bytes += (double)arrays[positions[i]].size;
  }
  if (decoded_bytes == 0 && table->n_columns > 0)
    rf_fail(RF_USAGE,
            "%s: none of its arrays (%.500s) is a column of the table; save one for each, as in "
            "numpy.savez(path, x=x, y=y)",
            path, rf_join_names(pool, table->names, ", "));
  check_expansion(table->file, decoded_bytes);

  const char *previous = NULL;
  for (int i = 0; i < table->n_columns; i++) {
    if (positions[i] < 0) continue;
    if (wanted[i].if_readable && !is_column(scratch, table, &arrays[positions[i]])) continue;
    int64_t n_rows = 0;
    table->columns[i] =
        store_array(pool, table, table->names.items[positions[i]], &arrays[positions[i]], &n_rows);
    if (previous && n_rows != table->n_rows)
      rf_fail(RF_USAGE, "%s: array '%s' has %s values but '%s' has %s; columns must be as long",
              path, table->columns[i].name, rf_count_text(pool, n_rows), previous,
              rf_count_text(pool, table->n_rows));
    previous = table->columns[i].name;
    table->n_rows = n_rows;
  }
  rf_pool_free(scratch);
}
