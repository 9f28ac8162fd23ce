#include "engine/tools/table_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "engine/source/files/archive.h"
#include "engine/source/files/npy.h"

enum { COPIED_AT_ONCE = 1 << 20 };

// Rows that wait in the temporary file, one column after the other.
typedef struct {
  int64_t offset, n_rows;
} Piece;

struct TableWriter {
  RfPool *pool;
  const char *path, *unfinished_path;
  int n_columns;
  RfColumn *columns;
  FILE *file;
  bool is_csv;
  // An npz archive holds one whole column after the other, so it is written at the end.
  FileCache *cache;
  int64_t n_rows, n_pieces;
  Piece *pieces;
};

static void check_written(const TableWriter *writer, bool written) {
  if (!written) rf_fail(RF_FAILED, "%s: cannot write: %s", writer->path, strerror(errno));
}

static void abandon(void *resource) {
  const TableWriter *writer = resource;
  if (writer->file) fclose(writer->file);
  unlink(writer->unfinished_path);
}

// An unfinished file is locked by its writer, so one that can be locked was left by a killed one.
static void clear_litter(RfPool *pool, const char *folder) {
  const RfNames stems = list_folder(pool, folder, ".unfinished");
  for (int i = 0; i < stems.count; i++) {
    if (fnmatch("*.@(csv|npz).+([0-9])", stems.items[i], FNM_EXTMATCH) != 0) continue;
    const char *path = rf_text(pool, "%s/%s.unfinished", folder, stems.items[i]);
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) unlink(path);
    close(file);
  }
}

TableWriter *table_writer_open(RfPool *pool, const char *path, int n_columns,
                               const RfColumn *columns) {
  const bool is_csv = rf_ends_with(path, ".csv");
  if (!is_csv && !rf_ends_with(path, ".npz"))
    rf_fail(RF_USAGE, "%s: the name must end in .csv or .npz", path);
  const char *folder = dirname(rf_text(pool, "%s", path));
  clear_litter(pool, folder);
  TableWriter *writer = NEW(pool, TableWriter, 1);
  *writer =
      (TableWriter){.pool = pool,
                    .path = rf_text(pool, "%s", path),
                    .unfinished_path = rf_text(pool, "%s.%d.unfinished", path, (int)getpid()),
                    .is_csv = is_csv,
                    .n_columns = n_columns,
                    .columns = rf_pool_copy(pool, columns, (size_t)n_columns * sizeof *columns),
                    .cache = cache_new(pool, folder)};
  rf_pool_defer(pool, abandon, writer);
  writer->file = fopen(writer->unfinished_path, "wbe");
  if (!writer->file) rf_fail(RF_USAGE, "%s: cannot write: %s", path, strerror(errno));
  flock(fileno(writer->file), LOCK_EX);
  for (int i = 0; is_csv && i < n_columns; i++)
    fprintf(writer->file, "%s%c", columns[i].name, i + 1 < n_columns ? ',' : '\n');
  return writer;
}

// With the fewest digits, from 7 or 15 on, that read back the same. NaN is an empty field.
static void print_real(FILE *file, RfValueType type, double value) {
  if (isnan(value)) return;
  char digits[32];
  for (int precision = type == TYPE_F32 ? 7 : 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, value);
    if ((type == TYPE_F32 ? (double)strtof(digits, NULL) : strtod(digits, NULL)) == value) break;
  }
  fputs(digits, file);
}

static void add_to_csv(const TableWriter *writer, int64_t n_rows, const void *const *values) {
  for (int64_t row = 0; row < n_rows; row++)
    for (int i = 0; i < writer->n_columns; i++) {
      const RfValueType type = writer->columns[i].type;
      if (rf_is_real(type))
        print_real(writer->file, type, rf_real_at(type, values[i], row));
      else if (type == TYPE_U64)
        fprintf(writer->file, "%" PRIu64, (uint64_t)rf_integer_at(type, values[i], row));
      else
        fprintf(writer->file, "%" PRId64, rf_integer_at(type, values[i], row));
      fputc(i + 1 < writer->n_columns ? ',' : '\n', writer->file);
    }
  check_written(writer, !ferror(writer->file));
}

static void add_to_npz(TableWriter *writer, int64_t n_rows, const void *const *values) {
  *APPEND(writer->pool, writer->pieces, writer->n_pieces) =
      (Piece){cache_reserve(writer->cache, 0), n_rows};
  for (int i = 0; i < writer->n_columns; i++)
    cache_append(writer->cache, values[i], (size_t)n_rows * rf_value_size(writer->columns[i].type));
  writer->n_rows += n_rows;
}

void table_writer_add(TableWriter *writer, int64_t n_rows, const void *const *values) {
  if (writer->is_csv)
    add_to_csv(writer, n_rows, values);
  else if (n_rows > 0)
    add_to_npz(writer, n_rows, values);
}

// Copies the next column of each piece, and moves the pieces on past it.
static void write_array(const TableWriter *writer, ArchiveWriter *archive, const RfColumn *column,
                        char *buffer) {
  const int64_t size = (int64_t)rf_value_size(column->type);
  npy_format(buffer, column->type, writer->n_rows);
  archive_add_entry(archive, rf_text(writer->pool, "%s.npy", column->name));
  archive_write(archive, buffer, NPY_WRITTEN_HEADER);
  for (int64_t i = 0; i < writer->n_pieces; i++) {
    Piece *piece = &writer->pieces[i];
    for (int64_t left = piece->n_rows * size; left > 0; left -= COPIED_AT_ONCE) {
      const unsigned count = left < COPIED_AT_ONCE ? (unsigned)left : COPIED_AT_ONCE;
      cache_read(writer->cache, NULL, piece->offset, buffer, count);
      archive_write(archive, buffer, count);
      check_written(writer, !ferror(writer->file));
      piece->offset += count;
    }
  }
}

static void write_npz(const TableWriter *writer) {
  ArchiveWriter archive = {.pool = writer->pool, .file = writer->file};
  char *buffer = NEW(writer->pool, char, COPIED_AT_ONCE);
  for (int i = 0; i < writer->n_columns; i++)
    write_array(writer, &archive, &writer->columns[i], buffer);
  archive_finish(&archive);
  check_written(writer, !ferror(writer->file));
}

void table_writer_finish(TableWriter *writer) {
  if (!writer->is_csv) write_npz(writer);
  const int lock = fcntl(fileno(writer->file), F_DUPFD_CLOEXEC, 0); // held until it has its name
  const bool named =
      fclose(writer->file) == 0 && rename(writer->unfinished_path, writer->path) == 0;
  writer->file = NULL;
  close(lock);
  check_written(writer, named);
}
