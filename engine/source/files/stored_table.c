#include "engine/source/files/stored_table.h"

#include <ctype.h>

#include "engine/backend/gpu_memory.h"

enum { MAX_EXPANSION = 200, ALWAYS_DECODED_MB = 64 };

StoredTable *table_of_file(RfPool *pool, FileCache *cache, const char *path, int n_wanted) {
  const StoredTable table = {cache, stamp_file(pool, path), .n_columns = n_wanted,
                             .columns = NEW(pool, StoredColumn, n_wanted)};
  if (table.file->size == 0) rf_fail(RF_USAGE, "%s: the file is empty", path);
  return rf_pool_copy(pool, &table, sizeof table);
}

StoredColumn whole_column(RfPool *pool, const char *name, Encoding encoding, int64_t offset) {
  return (StoredColumn){
      .name = name, .encoding = encoding, .blocks = rf_pool_copy(pool, &offset, sizeof offset)};
}

void check_gpu_memory(const char *place, const char *problem) {
  if (problem) rf_fail(RF_FAILED, "%s: cannot read it from the GPU: %s", place, problem);
}

void read_raw(const StoredTable *table, const StoredColumn *column, int64_t first, int64_t count,
              void *bytes) {
  const int64_t in_block = column->block_rows ? column->block_rows : INT64_MAX;
  const int64_t size = column->encoding.size;
  if (table->broken_end && count && first + count == table->n_rows)
    rf_fail(RF_USAGE, "%s", table->broken_end);
  if (column->decoding) chore_finish(column->decoding);
  if (column->memory) {
    const char *values = column->memory + first * size;
    if (column->on_gpu)
      check_gpu_memory(table->file->path, gpu_read(gpu_holding(column->memory), bytes, values,
                                                   (size_t)(count * size)));
    else
      memcpy(bytes, values, (size_t)(count * size));
    return;
  }
  for (int64_t done = 0; done < count;) {
    const int64_t block = (first + done) / in_block, within = (first + done) % in_block;
    const int64_t rows = count - done < in_block - within ? count - done : in_block - within;
    cache_read(table->cache, column->in_place, column->blocks[block] + within * size,
               (char *)bytes + done * size, (size_t)(rows * size));
    done += rows;
  }
}

int64_t read_converted(const StoredTable *table, const StoredColumn *column, int64_t first,
                       int64_t count, RfValueType type, void *values) {
  if (is_native(column->encoding, type)) {
    read_raw(table, column, first, count, values);
    return count;
  }
  _Alignas(int64_t) char raw[1 << 16];
  const int64_t size = column->encoding.size, at_once = (int64_t)sizeof raw / size;
  for (int64_t done = 0; done < count; done += MAX_CONVERTED) {
    const int64_t left = count - done;
    if (done % at_once == 0)
      read_raw(table, column, first + done, left < at_once ? left : at_once, raw);
    const int rows = left < MAX_CONVERTED ? (int)left : MAX_CONVERTED;
    char *to = (char *)values + (size_t)done * rf_value_size(type);
    const int good = convert_values(column->encoding, raw + done % at_once * size, rows, type, to);
    if (good < rows) return done + good;
  }
  return count;
}

const char *stored_place(RfPool *pool, const StoredTable *table, int64_t row) {
  if (!table->lines.name || row < 0 || row >= table->n_rows) return table->file->path;
  int64_t line = 0;
  read_raw(table, &table->lines, row, 1, &line);
  return rf_text(pool, "%s:%lld", table->file->path, (long long)line);
}

void reject_value(const StoredTable *table, const StoredColumn *column, int64_t row,
                  RfValueType type, const char *place) {
  double value = 0;
  read_converted(table, column, row, 1, TYPE_F64, &value);
  rf_fail(RF_USAGE, "%s: column '%s' is %.15g, which is not %s", place, column->name, value,
          type_description(type));
}

void reject_row(RfPool *pool, const StoredTable *table, const StoredColumn *column, int64_t row,
                RfValueType type) {
  reject_value(table, column, row, type,
               rf_text(pool, "%s, row %lld", stored_place(pool, table, row), (long long)row));
}

void read_identifiers(RfPool *pool, const StoredTable *table, const StoredColumn *column,
                      int64_t first, int64_t count, int64_t *values) {
  const RfValueType type = column->encoding.kind == KIND_UNSIGNED ? TYPE_U64 : TYPE_I64;
  const int64_t good = read_converted(table, column, first, count, type, values);
  if (good < count) reject_row(pool, table, column, first + good, type);
}

// What follows `name` in a heading, or NULL. "Var X", "varX" and "var-x" all spell var_x.
static const char *after_name(const char *heading, const char *name) {
  for (;; heading++, name++) {
    heading += strspn(heading, " _-");
    name += strspn(name, " _-");
    if (!*name) return heading;
    if (tolower((unsigned char)*heading) != tolower((unsigned char)*name)) return NULL;
  }
}

// A sign or an underscore in front makes another name.
static bool spells(const char *heading, const char *name) {
  const char *rest = after_name(heading, name);
  return rest && !*rest && tolower((unsigned char)*heading) == tolower((unsigned char)*name);
}

// An optional column would otherwise be passed over in silence.
static void refuse_units(RfNames names, const WantedColumn *wanted, const char *place) {
  for (int choice = 0; choice < wanted->names.count; choice++)
    for (int i = 0; i < names.count; i++) {
      const char *rest = after_name(names.items[i], wanted->names.items[choice]);
      if (rest && (*rest == '[' || *rest == '('))
        rf_fail(RF_USAGE,
                "%s: column '%.60s' has a unit in its name; call it '%s' if that is the pipeline's "
                "unit, or map and scale it with the source's `tables` key in YAML",
                place, names.items[i], wanted->names.items[choice]);
    }
}

int find_wanted(RfNames names, const WantedColumn *wanted) {
  for (int choice = 0; choice < wanted->names.count; choice++) {
    const char *name = wanted->names.items[choice];
    const int exact = rf_find_name(names, name);
    if (exact >= 0) return exact;
    for (int i = 0; i < names.count; i++)
      if (spells(names.items[i], name)) return i;
    for (int i = 0; i < names.count && wanted->beside; i++)
      if (*names.items[i] == '/' && spells(names.items[i] + 1, name)) return i;
  }
  return -1;
}

int choose_column(RfPool *pool, RfNames names, const WantedColumn *wanted, const char *place) {
  const int found = find_wanted(names, wanted);
  if (wanted->if_readable) return found;
  if (found < 0) refuse_units(names, wanted, place);
  if (found < 0 && wanted->required)
    rf_fail(RF_USAGE,
            "%s: no column '%s'; it has %.500s. A source's `tables` key in YAML maps other names",
            place, rf_join_names(pool, wanted->names, "' or '"),
            names.count ? rf_join_names(pool, names, ", ") : "none");
  if (found < 0) return found;
  const char *name = names.items[found];
  const bool exact = rf_find_name(wanted->names, name) >= 0;
  for (int i = found + 1; i < names.count; i++)
    if (exact ? rf_same_text(names.items[i], name) : spells(names.items[i], name))
      rf_fail(RF_USAGE, "%s: column '%s' is there twice; rename one", place, name);
  return found;
}

void check_expansion(const FileStamp *file, double decoded_bytes) {
  if (decoded_bytes > ALWAYS_DECODED_MB * 1e6 && decoded_bytes > MAX_EXPANSION * (double)file->size)
    rf_fail(
        RF_USAGE,
        "%s: it expands to over %d MB and over %d times its size, which is the limit; if that is "
        "right, save it uncompressed",
        file->path, ALWAYS_DECODED_MB, MAX_EXPANSION);
}
