#include "engine/store/output.h"

#include "engine/store/inserter.h"

// Large enough to fill SQLite's pages, small enough to stay in the processor's cache.
enum { BLOCK_BYTES = 1 << 20 };

struct OutputWriter {
  sqlite3 *db;
  int64_t run;
  Layout layout;
  Inserter *rows; // of the table itself, or of packed_events
  // The block being filled. Other outputs add blocks meanwhile, so it is numbered when written.
  Pool *block_pool;
  char *block;
  size_t row_bytes, used, capacity;
  struct PackedEvent {
    int64_t event, rows, start;
  } * events;
  int n_events;
  Pool *event_pool;
  sqlite3_stmt *insert_block;
};

OutputWriter *output_writer_new(Pool *pool, sqlite3 *db, int64_t run, const Layout *layout) {
  OutputWriter *writer = NEW(pool, OutputWriter, 1);
  *writer = (OutputWriter){.db = db, .run = run, .layout = *layout};
  if (!layout->packed) {
    const char *fields = field_list(pool, layout, layout->n_fields);
    writer->rows =
        inserter_new(pool, db, layout->table, text(pool, "run, node, event, %s", fields));
    return writer;
  }
  writer->rows =
      inserter_new(pool, db, "packed_events", "table_name, run, node, event, rows, block, start");
  writer->insert_block =
      db_prepare(pool, db, "INSERT INTO packed_blocks(run, data) VALUES(%lld, zeroblob(?))", run);
  writer->block_pool = pool_new(pool);
  writer->event_pool = pool_new(pool);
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

// Writing into an empty blob spares the copy that binding one would make.
static int64_t write_block(OutputWriter *writer) {
  DB_RUN(writer->insert_block, SQL_INT((int64_t)writer->used));
  const int64_t block = sqlite3_last_insert_rowid(writer->db);
  sqlite3_blob *blob;
  if (sqlite3_blob_open(writer->db, "main", "packed_blocks", "data", block, 1, &blob) != SQLITE_OK)
    db_fail(writer->db);
  const int written = sqlite3_blob_write(blob, writer->block, (int)writer->used, 0);
  const int closed = sqlite3_blob_close(blob);
  if (written != SQLITE_OK || closed != SQLITE_OK)
    fail(STATUS_FAILED, "%s: %s", sqlite3_db_filename(writer->db, "main"),
         sqlite3_errstr(written != SQLITE_OK ? written : closed));
  return block;
}

static void flush_block(OutputWriter *writer) {
  if (writer->n_events == 0) return;
  const int64_t block = write_block(writer);
  for (int i = 0; i < writer->n_events; i++) {
    const struct PackedEvent *event = &writer->events[i];
    INSERT(writer->rows, SQL_TEXT(writer->layout.table), SQL_INT(writer->run),
           SQL_TEXT(writer->layout.node), SQL_INT(event->event), SQL_INT(event->rows),
           SQL_INT(block), SQL_INT(event->start));
  }
  pool_clear(writer->event_pool);
  writer->n_events = 0;
  writer->used = 0;
}

static void add_packed(OutputWriter *writer, int64_t event, Slice slice) {
  const size_t bytes = writer->row_bytes * (size_t)slice.count;
  if (writer->used + bytes > BLOCK_BYTES) flush_block(writer);
  if (!writer->block || bytes > writer->capacity) {
    pool_clear(writer->block_pool);
    writer->capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    writer->block = NEW(writer->block_pool, char, writer->capacity);
  }
  *APPEND(writer->event_pool, writer->events, writer->n_events) =
      (struct PackedEvent){event, slice.count, (int64_t)writer->used};
  for (int i = 0; i < writer->layout.n_fields; i++) {
    const Field *field = &writer->layout.fields[i];
    const size_t size = packed_size(field);
    if (size == 0) continue;
    const char *values = slice.table->columns[field->source];
    memcpy(writer->block + writer->used, values + size * (size_t)slice.first,
           size * (size_t)slice.count);
    writer->used += size * (size_t)slice.count;
  }
}

void output_writer_add(OutputWriter *writer, int64_t event, Slice slice) {
  if (slice.count) (writer->layout.packed ? add_packed : add_plain)(writer, event, slice);
}

void output_writer_flush(OutputWriter *writer) {
  flush_block(writer);
  inserter_flush(writer->rows);
}
