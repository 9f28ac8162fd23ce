#include "engine/store/result.h"

#include <math.h>

#include "engine/api/call.h"

const char *rf_result_text(const RfResult *result) { return result ? result->text : NULL; }

RfCursor *rf_result_at(RfResult *result, int position) {
  if (!result || position < 0 || position >= result->n_tables) return NULL;
  RfCursor *cursor = result->tables[position];
  sqlite3_reset(cursor->rows);
  cursor->ended = false;
  return cursor;
}

RfCursor *rf_result_find(RfResult *result, const char *name) {
  for (int i = 0; result && i < result->n_tables; i++)
    if (rf_same_text(result->tables[i]->name, name)) return rf_result_at(result, i);
  return NULL;
}

const char *rf_cursor_table(const RfCursor *cursor) { return cursor->name; }
int rf_cursor_width(const RfCursor *cursor) { return sqlite3_column_count(cursor->rows); }

const char *rf_cursor_name(const RfCursor *cursor, int column) {
  return sqlite3_column_name(cursor->rows, column);
}

int rf_cursor_find(const RfCursor *cursor, const char *name) {
  for (int column = 0; column < rf_cursor_width(cursor); column++)
    if (rf_same_text(rf_cursor_name(cursor, column), name)) return column;
  return -1;
}

// Left to itself, SQLite would start again after the end or a failure.
static RfStatus step(void *arguments) {
  RfCursor *cursor = arguments;
  if (cursor->ended) return RF_END;
  cursor->ended = true;
  cursor->ended = !db_step(cursor->rows);
  return cursor->ended ? RF_END : RF_OK;
}

RfStatus rf_cursor_next(RfCursor *cursor) {
  return cursor ? library_call(cursor->result->context, step, cursor) : refuse_null(__func__);
}

RfKind rf_cursor_kind(const RfCursor *cursor, int column) {
  static const RfKind kinds[] = {[SQLITE_NULL] = RF_NULL,
                                 [SQLITE_INTEGER] = RF_INTEGER,
                                 [SQLITE_FLOAT] = RF_REAL,
                                 [SQLITE_TEXT] = RF_TEXT,
                                 [SQLITE_BLOB] = RF_BYTES};
  return kinds[sqlite3_column_type(cursor->rows, column)];
}

int64_t rf_cursor_integer(const RfCursor *cursor, int column) {
  return sqlite3_column_int64(cursor->rows, column);
}

double rf_cursor_real(const RfCursor *cursor, int column) {
  return rf_cursor_kind(cursor, column) == RF_NULL ? (double)NAN
                                                   : sqlite3_column_double(cursor->rows, column);
}

const char *rf_cursor_text(const RfCursor *cursor, int column, int64_t *size) {
  const RfKind kind = rf_cursor_kind(cursor, column);
  const void *start = kind == RF_TEXT    ? sqlite3_column_text(cursor->rows, column)
                      : kind == RF_BYTES ? sqlite3_column_blob(cursor->rows, column)
                                         : NULL;
  if (size) *size = start ? sqlite3_column_bytes(cursor->rows, column) : 0;
  return start;
}

typedef struct {
  RfCursor *cursor;
  int64_t capacity, *n_rows;
  uint8_t *kinds;
  void *values;
} Reading;

static RfStatus read_rows(void *arguments) {
  const Reading *reading = arguments;
  RfCursor *cursor = reading->cursor;
  const int width = rf_cursor_width(cursor);
  for (bool has_text = false; !has_text && *reading->n_rows < reading->capacity;
       ++*reading->n_rows) {
    if (step(cursor) == RF_END) return RF_END;
    for (int column = 0; column < width; column++) {
      const int64_t at = *reading->n_rows * width + column;
      const RfKind kind = reading->kinds[at] = rf_cursor_kind(cursor, column);
      if (kind == RF_REAL)
        ((double *)reading->values)[at] = rf_cursor_real(cursor, column);
      else
        ((int64_t *)reading->values)[at] =
            kind == RF_INTEGER ? rf_cursor_integer(cursor, column) : 0;
      has_text |= kind >= RF_TEXT;
    }
  }
  return RF_OK;
}

RfStatus rf_cursor_read(RfCursor *cursor, int64_t capacity, uint8_t *kinds, void *values,
                        int64_t *n_rows) {
  if (!cursor || !kinds || !values || !n_rows) return refuse_null(__func__);
  *n_rows = 0;
  return library_call(cursor->result->context, read_rows,
                      &(Reading){cursor, capacity, n_rows, kinds, values});
}
