// Geometry and conditions: tables without events, read whole.
#include "engine/base/file_hash.h"
#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/source/files/locate.h"
#include "engine/source/files/table_file.h"

static bool same_content(const char *a, const char *b) {
  Hash first, second;
  hash_file(a, 1, NULL, &first);
  hash_file(b, 1, NULL, &second);
  return first.low == second.low && first.high == second.high;
}

static const char *locate_in(RfPool *pool, Readers readers, const char *folder,
                             const TableRequest *request) {
  const char *stem = table_stem(request), *path = locate_table(pool, readers, folder, stem);
  if (!path && request->table->optional) warn_of_unreadable(pool, readers, folder, stem);
  return path;
}

// One run has one set of conditions, so every input has the same file or none has any.
static const char *locate_conditions(RfPool *pool, Readers readers, RfNames inputs,
                                     const TableRequest *request) {
  const char *first = NULL, *previous_folder = NULL;
  for (int i = 0; i < inputs.count; i++) {
    const char *folder = folder_of(pool, inputs.items[i]);
    if (rf_same_text(folder, previous_folder)) continue;
    previous_folder = folder;
    const char *path = locate_in(pool, readers, folder, request);
    if (i == 0)
      first = path;
    else if (first && path ? !same_content(first, path) : first != path)
      rf_fail(RF_USAGE, "%s and %s do not have the same table '%s'; run them separately",
              inputs.items[0], inputs.items[i], table_stem(request));
  }
  return first;
}

static const char *locate_static_table(RfPool *pool, Readers readers, const TableRequest *request,
                                       RfNames inputs, const char *geometry) {
  readers.binary = request->table->binary;
  const char *stem = table_stem(request);
  const char *path = request->table->kind == FILE_CONDITIONS
                         ? locate_conditions(pool, readers, inputs, request)
                         : NULL;
  if (geometry && !is_folder(geometry))
    rf_fail(RF_USAGE, "%s: no such folder; -g takes the folder of the geometry's tables", geometry);
  if (!path && geometry) path = locate_in(pool, readers, geometry, request);
  if (!path && request->table->optional && request->file &&
      (geometry || request->table->kind == FILE_CONDITIONS))
    warning("%s has no table '%s'; going on without `%s`", geometry ? geometry : "the input", stem,
            request->table->name);
  if (path || request->table->optional) return path;
  if (geometry)
    fail_no_table(pool, readers, geometry, stem, "; -g takes the folder of the geometry's tables");
  rf_fail(RF_USAGE, "the geometry table '%s' is needed; give its folder with -g", stem);
}

static StaticTable *read_whole(RfPool *pool, const TableFile *file) {
  const EventRows *rows = &file->index.events[0];

  StaticTable *table = NEW(pool, StaticTable, 1);
  table->file = file->input;
  table->origin = file;
  table->table.rows.count = (int32_t)rows->count;
  const RfTableType *type = file->request->table->type;
  FOR_COLUMNS (column, type, file->columns) {
    table->table.columns[column] =
        rf_pool_alloc(pool, (size_t)rows->count, type->columns[column].size);
    table_file_read(file, rows, column, type->columns[column].type, table->table.columns[column]);
    if (file->stored->columns[column].encoding.kind == KIND_UNSIGNED)
      table->table.unsigned_in_file |= column_bit(column);
  }
  return table;
}

const StaticTable *read_static_table(RfPool *pool, Readers readers, const TableRequest *request,
                                     RfNames inputs, const char *geometry, int threads) {
  const char *path = locate_static_table(pool, readers, request, inputs, geometry);
  if (!path) return NULL;
  return read_whole(pool, open_table_file(pool, readers, cache_with_threads(pool, threads),
                                          rf_pool_copy(pool, request, sizeof *request), path, 0));
}

const StaticTable *read_given_table(RfPool *pool, const TableRequest *request,
                                    const MemoryTable *given) {
  const TableFile *file = open_memory_table(pool, request, given, 1);
  StaticTable *table = read_whole(pool, file);
  const RfTableType *type = request->table->type;
  Hash *hash = NEW(pool, Hash, 1);
  FOR_COLUMNS (column, type, file->columns) {
    *hash = hash_more(*hash, table->table.columns[column],
                      (size_t)table->table.rows.count * type->columns[column].size);
  }
  table->file.hash = hash;
  return table;
}

const char *static_table_place(RfPool *pool, const StaticTable *table, int64_t row) {
  return table_file_place(pool, table->origin, table->origin->index.events, row);
}
