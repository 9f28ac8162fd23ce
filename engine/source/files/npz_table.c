#include "engine/source/files/npz_table.h"

#include "engine/source/files/archive.h"
#include "engine/source/files/npy.h"

enum {
  PIECE_SIZE = 1 << 18,
  // Reading an uncompressed array only for its checksum would hold up the start of a large run.
  ALWAYS_CHECKED_SIZE = 16 << 20,
  // Compressed arrays that come to more than this are still being inflated when the run starts.
  ALWAYS_AWAITED_SIZE = 32 << 20,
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

typedef struct {
  FileCache *cache;
  const FileStamp *file;
  ArchiveEntry entry;
  int64_t start; // in the temporary file, if it is compressed
  Chore *chore;
} Unpacking;

// Reads an array to its end, where its checksum is verified.
static void unpack(RfPool *scratch, void *context) {
  const Unpacking *array = context;
  crew_join(scratch, cache_crew(array->cache));
  EntryReader *reader = entry_open(scratch, array->cache, array->file, &array->entry);
  char *piece = NEW(scratch, char, PIECE_SIZE);
  for (int64_t done = 0; done < array->entry.size && !chore_is_dropped(array->chore);) {
    const size_t size = entry_read(reader, piece, PIECE_SIZE);
    if (array->entry.method != 0) cache_write(array->cache, array->start + done, piece, size);
    done += (int64_t)size;
  }
}

static Chore *start_unpacking(RfPool *pool, const StoredTable *table, const ArchiveEntry *entry,
                              int64_t start) {
  Unpacking *array = NEW(pool, Unpacking, 1);
  *array = (Unpacking){.cache = table->cache, .file = table->file, .entry = *entry, .start = start};
  array->entry.name = rf_text(pool, "%s", entry->name);
  array->chore = chore_new(pool, cache_crew(table->cache), unpack, array);
  chore_start(array->chore);
  return array->chore;
}

// Returns NULL, or why the array cannot be a column.
static const char *read_header(RfPool *pool, const StoredTable *table, const ArchiveEntry *entry,
                               NpyArray *array) {
  RfPool *scratch = rf_pool_new(pool);
  char header[NPY_MAX_HEADER];
  const size_t size =
      entry_read(entry_open(scratch, table->cache, table->file, entry), header, sizeof header);
  rf_pool_free(scratch);
  return npy_parse(header, size, array);
}

static StoredColumn store_array(RfPool *pool, const StoredTable *table, const char *name,
                                const ArchiveEntry *entry, int64_t *n_rows) {
  NpyArray array;
  const char *problem = read_header(pool, table, entry, &array);
  if (!problem && (int64_t)array.header_size + array.count * array.encoding.size != entry->size)
    problem = "is cut short or damaged";
  if (problem) rf_fail(RF_USAGE, "%s: array '%s' %s", table->file->path, name, problem);

  const bool compressed = entry->method != 0;
  const int64_t start = compressed ? cache_reserve(table->cache, entry->size) : entry->start;
  *n_rows = array.count;
  StoredColumn column =
      whole_column(pool, name, array.encoding, start + (int64_t)array.header_size);
  column.in_place = compressed ? NULL : table->file;
  if (compressed || entry->size <= ALWAYS_CHECKED_SIZE)
    column.decoding = start_unpacking(pool, table, entry, start);
  return column;
}

// Whether it is an array of numbers with a value for each row.
static bool is_column(RfPool *pool, const StoredTable *table, const ArchiveEntry *entry) {
  NpyArray array;
  return !read_header(pool, table, entry, &array) && array.count == table->n_rows;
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
  for (StoredColumn *column = table->columns; column < table->columns + table->n_columns; column++)
    if (column->decoding && (column->in_place || decoded_bytes <= ALWAYS_AWAITED_SIZE)) {
      chore_finish(column->decoding);
      column->decoding = NULL;
    }
  rf_pool_free(scratch);
}

void survey_npz_table(RfPool *pool, const StoredTable *table, Survey *survey) {
  RfPool *scratch = rf_pool_new(pool);
  StoredTable listed = *table;
  const ArchiveEntry *arrays = list_arrays(scratch, scratch, &listed);
  int64_t *raw = NEW(scratch, int64_t, SURVEYED_ROWS);
  for (int i = 0; i < listed.names.count; i++) {
    NpyArray array;
    RfValueType type = read_header(scratch, table, &arrays[i], &array) ? TYPE_OPAQUE : TYPE_F64;
    if (type == TYPE_F64 && may_be_rounded(array.encoding)) {
      RfPool *reading = rf_pool_new(scratch);
      EntryReader *reader = entry_open(reading, table->cache, table->file, &arrays[i]);
      entry_read(reader, raw, array.header_size);
      const size_t size = entry_read(reader, raw, SURVEYED_ROWS * sizeof *raw);
      type = type_for_values(array.encoding, raw, (int64_t)(size / sizeof *raw));
      rf_pool_free(reading);
    }
    add_found_column(pool, survey, listed.names.items[i], type);
  }
  rf_pool_free(scratch);
}
