#include "engine/source/files/formats.h"

#include "engine/base/system.h"
#include "engine/source/files/arrow_table.h"
#include "engine/source/files/csv_survey.h"
#include "engine/source/files/csv_table.h"
#include "engine/source/files/npz_table.h"

enum { MAX_MAGIC = 8 };

static const char binary_ending[] = ".bin";

typedef struct {
  const char *ending, *name;
  const char *magic; // a file that starts with it has this format, whatever its name
  size_t magic_size;
  void (*read)(RfPool *pool, StoredTable *table, const WantedColumn *wanted); // NULL: the host's
} Format;

// The first also serves for a file that nothing else fits.
static const Format formats[] = {
    {".csv", "CSV", "", 0, read_csv_table},       {".csv.gz", "CSV", "", 0, read_csv_table},
    {".npz", "npz", "PK\3\4", 4, read_npz_table}, {".parquet", "Parquet", "PAR1\x15", 5, NULL},
    {".arrow", "Arrow", "ARROW1\0", 7, NULL},     {".root", "ROOT", "root\0", 5, NULL},
};

RfNames format_endings(RfPool *pool, Readers readers) {
  RfNames endings = {0};
  for (int i = 0; i < COUNT_OF(formats); i++)
    if (formats[i].read) rf_add_name(pool, &endings, formats[i].ending);
  for (int i = 0; i < readers.count; i++) rf_add_name(pool, &endings, readers.items[i].ending);
  if (readers.binary) rf_add_name(pool, &endings, binary_ending);
  return endings;
}

static const Format *format_by_name(const char *name) {
  for (int i = 0; i < COUNT_OF(formats); i++)
    if (rf_ends_with(name, formats[i].ending)) return &formats[i];
  return NULL;
}

bool is_builtin_format(const char *name) {
  const Format *format = format_by_name(name);
  return format && format->read;
}

const Reader *find_reader(Readers readers, const char *name) {
  for (int i = 0; i < readers.count; i++)
    if (rf_ends_with(name, readers.items[i].ending)) return &readers.items[i];
  return NULL;
}

const char *format_ending(Readers readers, const char *name) {
  const Format *format = format_by_name(name);
  const Reader *reader = find_reader(readers, name);
  if (format) return format->ending;
  if (readers.binary && rf_ends_with(name, binary_ending)) return binary_ending;
  return reader ? reader->ending : NULL;
}

bool is_binary_file(Readers readers, const char *name) {
  return rf_ends_with(name, binary_ending) || !format_ending(readers, name);
}

const char *installation_advice(RfPool *pool, const char *path, const char *ending,
                                const char *verb) {
  return rf_text(pool,
                 "%s: %s files are %s by the `recoflow` command of the Python package; install "
                 "recoflow's wheel with pip, or run `pip install .` in its source tree",
                 path, format_by_name(ending)->name, verb);
}

const char *unreadable_file(RfPool *pool, Readers readers, const char *base) {
  for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
    if (format->read || find_reader(readers, format->ending)) continue;
    const char *path =
        rf_ends_with(base, format->ending) ? base : rf_text(pool, "%s%s", base, format->ending);
    if (is_file(path)) return installation_advice(pool, path, format->ending, "read");
  }
  return NULL;
}

// Gives the host's reader of the file, or else NULL and one of the library's formats.
static const Reader *choose_reader(RfPool *pool, Readers readers, const StoredTable *table,
                                   const Format **format) {
  const FileStamp *file = table->file;
  char start[MAX_MAGIC] = {0};
  cache_read(table->cache, file, 0, start, file->size < MAX_MAGIC ? (size_t)file->size : MAX_MAGIC);
  *format = format_by_name(file->path);
  for (int i = 0; i < COUNT_OF(formats); i++)
    if (formats[i].magic_size && memcmp(start, formats[i].magic, formats[i].magic_size) == 0)
      *format = &formats[i];
  const Reader *reader = find_reader(readers, *format ? (*format)->ending : file->path);
  if (!*format) *format = &formats[0];
  if (!reader && !(*format)->read)
    rf_fail(RF_USAGE, "%s", installation_advice(pool, file->path, (*format)->ending, "read"));
  return reader;
}

bool file_has_table(RfPool *pool, Readers readers, const char *path, const char *name,
                    RfNames *columns) {
  if (is_builtin_format(path)) return false;
  RfPool *scratch = rf_pool_new(pool);
  const Format *format;
  const Reader *reader = choose_reader(
      scratch, readers, table_of_file(scratch, cache_new(scratch, NULL), path, 0), &format);
  const bool found = reader && reader_has_table(pool, reader, path, name, columns);
  rf_pool_free(scratch);
  return found;
}

StoredTable *read_table_file(RfPool *pool, Readers readers, FileCache *cache, const char *path,
                             const char *name, int n_wanted, const WantedColumn *wanted) {
  StoredTable *table = table_of_file(pool, cache, path, n_wanted);
  const Format *format;
  const Reader *reader = choose_reader(pool, readers, table, &format);
  if (reader)
    read_arrow_table(pool, reader, name, table, wanted);
  else
    format->read(pool, table, wanted);
  return table;
}

void survey_table_file(RfPool *pool, Readers readers, const char *path, const char *name,
                       Survey *survey) {
  RfPool *scratch = rf_pool_new(pool);
  const StoredTable *table = table_of_file(scratch, cache_new(scratch, NULL), path, 0);
  const Format *format;
  const Reader *reader = choose_reader(scratch, readers, table, &format);
  survey->place = rf_text(pool, "%s", path);
  if (reader)
    survey_arrow_table(pool, reader, path, name, survey);
  else
    (format->read == read_npz_table ? survey_npz_table : survey_csv_table)(pool, table, survey);
  rf_pool_free(scratch);
}
