#include "engine/tools/table_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/sink/arrow_output.h"
#include "engine/source/files/archive.h"
#include "engine/source/files/npy.h"

enum { COPIED_AT_ONCE = 1 << 20 };

const RfColumn event_column = {"event", .type = TYPE_I64, .size = sizeof(int64_t)};

// Rows that wait in the temporary file, one column after the other.
typedef struct {
  int64_t offset, n_rows;
} Piece;

struct TableWriter {
  RfPool *pool;
  Destination to;
  const char *table;
  int n_columns;
  RfColumn *columns;
  OutputFile *file;
  bool is_with_host;
  // An npz archive holds one whole column after the other, so it is written at the end.
  FileCache *cache;
  int64_t n_rows, n_pieces;
  Piece *pieces;
};

const char *table_path(RfPool *pool, Destination to, const char *table) {
  return to.file ? to.file->path : rf_text(pool, "%s/%s%s", to.folder, table, to.ending);
}

static bool is_csv(const TableWriter *writer) { return rf_same_text(writer->to.ending, ".csv"); }

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

static void add_through_host(TableWriter *writer, int64_t n_rows, const void *const *values) {
  RfPool *pool = rf_pool_new(writer->pool);
  const int n = writer->n_columns;
  struct ArrowSchema schema = {.format = "+s",
                               .name = "",
                               .n_children = n,
                               .children = NEW(pool, struct ArrowSchema *, n),
                               .release = release_schema};
  struct ArrowArray rows = {.length = n_rows,
                            .n_buffers = 1,
                            .buffers = NEW(pool, const void *, 1),
                            .n_children = n,
                            .children = NEW(pool, struct ArrowArray *, n),
                            .release = release_array};
  for (int i = 0; i < n; i++) {
    const void *const buffers[] = {NULL, values[i]};
    const struct ArrowSchema field = {.format = arrow_format(writer->columns[i].type),
                                      .name = writer->columns[i].name,
                                      .release = release_schema};
    const struct ArrowArray column = {.length = n_rows,
                                      .n_buffers = 2,
                                      .buffers = rf_pool_copy(pool, buffers, sizeof buffers),
                                      .release = release_array};
    schema.children[i] = rf_pool_copy(pool, &field, sizeof field);
    rows.children[i] = rf_pool_copy(pool, &column, sizeof column);
  }
  writer->is_with_host = true;
  const char *error = writer->to.writer->write(
      writer->to.writer->user, writer->file->unfinished_path, writer->table, &schema, &rows);
  if (error) rf_fail(RF_FAILED, "%s: cannot write: %s", writer->file->path, error);
  rf_pool_free(pool);
}

static const char *end_with_host(TableWriter *writer) {
  if (!writer->is_with_host) return NULL;
  writer->is_with_host = false;
  return writer->to.writer->write(writer->to.writer->user, writer->file->unfinished_path,
                                  writer->table, NULL, NULL);
}

static void abandon(void *writer) { end_with_host(writer); }

TableWriter *table_writer_open(RfPool *pool, Destination to, const char *table, int n_columns,
                               const RfColumn *columns) {
  OutputFile *file = to.file ? to.file : output_file_open(pool, table_path(pool, to, table));
  TableWriter *writer = NEW(pool, TableWriter, 1);
  *writer =
      (TableWriter){.pool = pool,
                    .to = to,
                    .table = table,
                    .n_columns = n_columns,
                    .columns = rf_pool_copy(pool, columns, (size_t)n_columns * sizeof *columns),
                    .file = file,
                    .cache = cache_new(pool, parent_folder(pool, file->path))};
  rf_pool_defer(pool, abandon, writer);
  if (to.writer)
    add_through_host(writer, 0, NEW(pool, const void *, n_columns)); // it may get no row
  for (int i = 0; is_csv(writer) && i < n_columns; i++)
    fprintf(file->stream, "%s%c", columns[i].name, i + 1 < n_columns ? ',' : '\n');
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
        print_real(writer->file->stream, type, rf_real_at(type, values[i], row));
      else if (type == TYPE_U64)
        fprintf(writer->file->stream, "%" PRIu64, (uint64_t)rf_integer_at(type, values[i], row));
      else
        fprintf(writer->file->stream, "%" PRId64, rf_integer_at(type, values[i], row));
      fputc(i + 1 < writer->n_columns ? ',' : '\n', writer->file->stream);
    }
  check_written(writer->file);
}

static void add_to_npz(TableWriter *writer, int64_t n_rows, const void *const *values) {
  *APPEND(writer->pool, writer->pieces, writer->n_pieces) =
      (Piece){cache_reserve(writer->cache, 0), n_rows};
  for (int i = 0; i < writer->n_columns; i++)
    cache_append(writer->cache, values[i], (size_t)n_rows * rf_value_size(writer->columns[i].type));
  writer->n_rows += n_rows;
}

void table_writer_add(TableWriter *writer, int64_t n_rows, const void *const *values) {
  if (writer->to.writer)
    add_through_host(writer, n_rows, values);
  else if (is_csv(writer))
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
      check_written(writer->file);
      piece->offset += count;
    }
  }
}

static void write_npz(const TableWriter *writer) {
  ArchiveWriter archive = {.pool = writer->pool, .file = writer->file->stream};
  char *buffer = NEW(writer->pool, char, COPIED_AT_ONCE);
  for (int i = 0; i < writer->n_columns; i++)
    write_array(writer, &archive, &writer->columns[i], buffer);
  archive_finish(&archive);
  check_written(writer->file);
}

void table_writer_finish(TableWriter *writer) {
  const char *error = end_with_host(writer);
  if (error) rf_fail(RF_FAILED, "%s: cannot write: %s", writer->file->path, error);
  if (!writer->to.writer && !is_csv(writer)) write_npz(writer);
  if (!writer->to.file) output_file_finish(writer->file);
}
