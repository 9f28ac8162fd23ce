#include "engine/input/stored_table.h"

#include <ctype.h>

enum { MAX_EXPANSION = 200, ALWAYS_DECODED_MB = 64 };

static bool is_zip(const StoredTable *table) {
  char magic[4] = {0};
  if (table->file->size >= (int64_t)sizeof magic)
    storage_read(table->storage, table->file, 0, magic, sizeof magic);
  return memcmp(magic, "PK\3\4", sizeof magic) == 0;
}

StoredTable *store_table(Pool *pool, Storage *storage, const char *path, int n_wanted,
                         const WantedColumn *wanted) {
  StoredTable *table = NEW(pool, StoredTable, 1);
  *table = (StoredTable){.storage = storage,
                         .file = stamp_file(pool, path),
                         .n_columns = n_wanted,
                         .columns = NEW(pool, StoredColumn, n_wanted)};
  if (table->file->size == 0) fail(STATUS_USAGE, "%s: the file is empty", path);
  if (ends_with(path, ".npz") || is_zip(table))
    store_npz(pool, table, wanted);
  else
    store_csv(pool, table, wanted);
  return table;
}

StoredColumn whole_column(Pool *pool, const char *name, Encoding encoding, int64_t offset) {
  return (StoredColumn){
      .name = name, .encoding = encoding, .blocks = pool_copy(pool, &offset, sizeof offset)};
}

void read_raw(const StoredTable *table, const StoredColumn *column, int64_t first, int64_t count,
              void *bytes) {
  const int64_t block_rows = column->block_rows ? column->block_rows : INT64_MAX;
  const int64_t size = column->encoding.size;
  for (int64_t done = 0; done < count;) {
    const int64_t block = (first + done) / block_rows, within = (first + done) % block_rows;
    const int64_t rows = count - done < block_rows - within ? count - done : block_rows - within;
    storage_read(table->storage, column->in_place, column->blocks[block] + within * size,
                 (char *)bytes + done * size, (size_t)(rows * size));
    done += rows;
  }
}

int64_t read_converted(const StoredTable *table, const StoredColumn *column, int64_t first,
                       int64_t count, ValueType type, void *values) {
  if (is_native(column->encoding, type)) {
    read_raw(table, column, first, count, values);
    return count;
  }
  _Alignas(int64_t) char raw[MAX_CONVERTED * sizeof(int64_t)];
  for (int64_t done = 0; done < count; done += MAX_CONVERTED) {
    const int rows = count - done < MAX_CONVERTED ? (int)(count - done) : MAX_CONVERTED;
    read_raw(table, column, first + done, rows, raw);
    char *to = (char *)values + (size_t)done * value_size(type);
    const int good = convert_values(column->encoding, raw, rows, type, to);
    if (good < rows) return done + good;
  }
  return count;
}

const char *stored_place(Pool *pool, const StoredTable *table, int64_t row) {
  if (!table->lines.name || row < 0 || row >= table->n_rows) return table->file->path;
  int64_t line = 0;
  read_raw(table, &table->lines, row, 1, &line);
  return text(pool, "%s:%lld", table->file->path, (long long)line);
}

void reject_value(const StoredTable *table, const StoredColumn *column, int64_t row, ValueType type,
                  const char *place) {
  double value = 0;
  read_converted(table, column, row, 1, TYPE_F64, &value);
  fail(STATUS_USAGE, "%s: column '%s' is %.15g, which is not %s", place, column->name, value,
       type_description(type));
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
static void refuse_units(Names names, const WantedColumn *wanted, const char *place) {
  for (int choice = 0; choice < wanted->names.count; choice++)
    for (int i = 0; i < names.count; i++) {
      const char *rest = after_name(names.items[i], wanted->names.items[choice]);
      if (rest && (*rest == '[' || *rest == '('))
        fail(STATUS_USAGE,
             "%s: column '%.60s' has a unit in its name; call it '%s' if that is the pipeline's "
             "unit, or map and scale it with the source's `tables` key in YAML",
             place, names.items[i], wanted->names.items[choice]);
    }
}

int find_wanted(Names names, const WantedColumn *wanted) {
  for (int choice = 0; choice < wanted->names.count; choice++) {
    const char *name = wanted->names.items[choice];
    const int exact = find_name(names, name);
    if (exact >= 0) return exact;
    for (int i = 0; i < names.count; i++)
      if (spells(names.items[i], name)) return i;
  }
  return -1;
}

int choose_column(Pool *pool, Names names, const WantedColumn *wanted, const char *place) {
  const int found = find_wanted(names, wanted);
  if (found < 0) refuse_units(names, wanted, place);
  if (found < 0 && wanted->required)
    fail(STATUS_USAGE,
         "%s: no column '%s'; it has %.500s. A source's `tables` key in YAML maps other names",
         place, join_names(pool, wanted->names, "' or '"),
         names.count ? join_names(pool, names, ", ") : "none");
  if (found < 0) return found;
  const char *name = names.items[found];
  const bool exact = find_name(wanted->names, name) >= 0;
  for (int i = found + 1; i < names.count; i++)
    if (exact ? same_text(names.items[i], name) : spells(names.items[i], name))
      fail(STATUS_USAGE, "%s: column '%s' is there twice; rename one", place, name);
  return found;
}

void check_expansion(const FileStamp *file, double decoded_bytes) {
  if (decoded_bytes > ALWAYS_DECODED_MB * 1e6 && decoded_bytes > MAX_EXPANSION * (double)file->size)
    fail(STATUS_USAGE,
         "%s: it expands to over %d MB and over %d times its size, which is the limit; if that is "
         "right, save it uncompressed",
         file->path, ALWAYS_DECODED_MB, MAX_EXPANSION);
}
