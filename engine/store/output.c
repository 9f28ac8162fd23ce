#include "engine/store/output.h"

#include "engine/store/inserter.h"

// Large enough to fill SQLite's pages, small enough for them to stay in the processor's cache.
enum { BLOCK_BYTES = 1 << 19 };

struct OutputWriter {
  sqlite3 *db;
  int64_t run;
  Layout layout;
  int output;
  Inserter *rows; // of the table itself, or of packed_events
  size_t row_bytes;
  sqlite3_stmt *insert_block;
};

OutputWriter *output_writer_new(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout,
                                int output) {
  OutputWriter *writer = NEW(pool, OutputWriter, 1);
  *writer = (OutputWriter){.db = db, .run = run, .layout = *layout, .output = output};
  if (layout->storage == STORAGE_ROWS) {
    const char *fields = field_list(pool, layout, layout->n_fields);
    writer->rows =
        inserter_new(pool, db, layout->table, rf_text(pool, "run, node, event, %s", fields));
    return writer;
  }
  writer->rows =
      inserter_new(pool, db, "packed_events", "table_name, run, node, event, rows, block, start");
  writer->insert_block =
      db_prepare(pool, db, "INSERT INTO packed_blocks(run, data) VALUES(%lld, zeroblob(?))", run);
  for (int i = 0; i < layout->n_fields; i++) writer->row_bytes += packed_size(&layout->fields[i]);
  return writer;
}

static void add_plain(OutputWriter *writer, int64_t event, Slice slice) {
  const Layout *layout = &writer->layout;
  for (int32_t row = 0; row < slice.count; row++) {
    SqlValue *value = inserter_row(writer->rows);
    *value++ = SQL_INT(writer->run);
    *value++ = SQL_TEXT(layout->node);
    *value++ = SQL_INT(event);
    for (const Field *field = layout->fields; field < layout->fields + layout->n_fields; field++)
      *value++ = field->role == ROLE_ROW_NUMBER
                     ? SQL_INT(row)
                     : field_value(field, slice.table->columns[field->source], slice.first + row);
  }
}

// Returns SQLite's code.
static int write_columns(const Layout *layout, Slice slice, sqlite3_blob *blob, size_t start) {
  int code = SQLITE_OK;
  for (int i = 0; i < layout->n_fields && slice.count && code == SQLITE_OK; i++) {
    const size_t size = packed_size(&layout->fields[i]);
    if (size == 0) continue;
    code = sqlite3_blob_write(blob, slice_values(slice, layout->fields[i].source, size),
                              (int)(size * (size_t)slice.count), (int)start);
    start += size * (size_t)slice.count;
  }
  return code;
}

// The columns go straight into an empty blob, which spares the copies that binding one would make.
static void add_block(OutputWriter *writer, const EventRecord *first, const EventRecord *end,
                      size_t bytes) {
  DB_RUN(writer->insert_block, SQL_INT((int64_t)bytes));
  const int64_t block = sqlite3_last_insert_rowid(writer->db);
  sqlite3_blob *blob;
  int code = sqlite3_blob_open(writer->db, "main", "packed_blocks", "data", block, 1, &blob);
  size_t start = 0;
  for (const EventRecord *event = first; event < end && code == SQLITE_OK; event++) {
    code = write_columns(&writer->layout, stored_slice(writer->output, event), blob, start);
    start += writer->row_bytes * (size_t)stored_slice(writer->output, event).count;
  }
  const int closed = sqlite3_blob_close(blob);
  if (code != SQLITE_OK || closed != SQLITE_OK)
    rf_fail(RF_FAILED, "%s: %s", sqlite3_db_filename(writer->db, "main"),
            sqlite3_errstr(code != SQLITE_OK ? code : closed));

  start = 0;
  for (const EventRecord *event = first; event < end; event++) {
    const int32_t n_rows = stored_slice(writer->output, event).count;
    if (n_rows)
      INSERT(writer->rows, SQL_TEXT(writer->layout.table), SQL_INT(writer->run),
             SQL_TEXT(writer->layout.node), SQL_INT(event->number), SQL_INT(n_rows), SQL_INT(block),
             SQL_INT((int64_t)start));
    start += writer->row_bytes * (size_t)n_rows;
  }
}

static void add_packed(OutputWriter *writer, const EventRecord *first, const EventRecord *end) {
  for (const EventRecord *next = first; first < end; first = next) {
    size_t n_rows = 0;
    while (next < end && n_rows * writer->row_bytes < BLOCK_BYTES)
      n_rows += (size_t)stored_slice(writer->output, next++).count;
    if (n_rows) add_block(writer, first, next, n_rows * writer->row_bytes);
  }
}

void output_writer_add(OutputWriter *writer, const BatchRecord *batch) {
  const EventRecord *events = batch->events;
  const bool packed = writer->layout.storage == STORAGE_PACKED;
  if (packed && batch->n_events) add_packed(writer, events, events + batch->n_events);
  for (int i = 0; !packed && i < batch->n_events; i++)
    add_plain(writer, events[i].number, stored_slice(writer->output, &events[i]));
}

void output_writer_flush(OutputWriter *writer) { inserter_flush(writer->rows); }
