#include "engine/source/files/formats.h"

#include "engine/source/files/csv_table.h"
#include "engine/source/files/npz_table.h"

enum { MAX_MAGIC = 8 };

typedef struct {
  const char *ending;
  const char *magic; // a file that starts with it has this format, whatever its name; or NULL
  void (*read)(RfPool *pool, StoredTable *table, const WantedColumn *wanted);
} Format;

// The first also serves for a file that nothing else fits.
static const Format formats[] = {
    {".csv", NULL, read_csv_table},
    {".csv.gz", NULL, read_csv_table},
    {".npz", "PK\3\4", read_npz_table},
};

RfNames format_endings(RfPool *pool) {
  RfNames endings = {0};
  for (int i = 0; i < COUNT_OF(formats); i++) rf_add_name(pool, &endings, formats[i].ending);
  return endings;
}

static const Format *format_by_name(const char *name) {
  for (int i = 0; i < COUNT_OF(formats); i++)
    if (rf_ends_with(name, formats[i].ending)) return &formats[i];
  return NULL;
}

const char *format_ending(const char *name) {
  const Format *format = format_by_name(name);
  return format ? format->ending : NULL;
}

static const Format *choose_format(FileCache *cache, const FileStamp *file) {
  char start[MAX_MAGIC] = {0};
  cache_read(cache, file, 0, start, file->size < MAX_MAGIC ? (size_t)file->size : MAX_MAGIC);
  for (int i = 0; i < COUNT_OF(formats); i++)
    if (formats[i].magic && strncmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
      return &formats[i];
  const Format *named = format_by_name(file->path);
  return named ? named : &formats[0];
}

StoredTable *read_table_file(RfPool *pool, FileCache *cache, const char *path, int n_wanted,
                             const WantedColumn *wanted) {
  StoredTable *table = NEW(pool, StoredTable, 1);
  *table = (StoredTable){.cache = cache,
                         .file = stamp_file(pool, path),
                         .n_columns = n_wanted,
                         .columns = NEW(pool, StoredColumn, n_wanted)};
  if (table->file->size == 0) rf_fail(RF_USAGE, "%s: the file is empty", path);
  choose_format(cache, table->file)->read(pool, table, wanted);
  return table;
}
