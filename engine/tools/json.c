#include "engine/tools/json.h"

#include <math.h>

static void begin_value(Json *json, const char *key) {
  if (json->follows) putc(',', json->to);
  if (json->new_line) putc('\n', json->to);
  if (key) rf_write_json_text(json->to, key);
  if (key) putc(':', json->to);
  json->follows = true;
  json->new_line = false;
}

void json_open(Json *json, const char *key, char bracket) {
  begin_value(json, key);
  putc(bracket, json->to);
  json->follows = false;
}

void json_close(Json *json, char bracket) {
  if (json->new_line) putc('\n', json->to);
  putc(bracket, json->to);
  json->follows = true;
  json->new_line = false;
}

void json_text(Json *json, const char *key, const char *text) {
  begin_value(json, key);
  rf_write_json_text(json->to, text);
}

void json_literal(Json *json, const char *key, const char *format, ...) {
  begin_value(json, key);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(json->to, format, arguments);
  va_end(arguments);
}

void json_integer(Json *json, const char *key, int64_t number) {
  json_literal(json, key, "%lld", (long long)number);
}

void json_names(Json *json, const char *key, RfNames names) {
  json_open(json, key, '[');
  for (int i = 0; i < names.count; i++) json_text(json, NULL, names.items[i]);
  json_close(json, ']');
}

// SQLite's own JSON functions round real numbers, and let through what is not UTF-8.
static void write_cell(RfPool *pool, Json *json, sqlite3_stmt *row, int column) {
  const char *key = db_column_name(row, column);
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_INTEGER)
    json_integer(json, key, sqlite3_column_int64(row, column));
  else if (type == SQLITE_TEXT)
    json_text(json, key, db_column(row, column));
  else if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(row, column)))
    json_literal(json, key, "%s", rf_real_text(pool, sqlite3_column_double(row, column)));
  else
    json_literal(json, key, "null");
}

void json_rows(RfPool *pool, Json *json, const char *key, sqlite3_stmt *rows) {
  RfPool *scratch = rf_pool_new(pool);
  json_open(json, key, '[');
  for (; rows && db_step(rows); rf_pool_clear(scratch)) {
    json->new_line = json->follows;
    json_open(json, NULL, '{');
    for (int column = 0; column < sqlite3_column_count(rows); column++)
      write_cell(scratch, json, rows, column);
    json_close(json, '}');
  }
  json_close(json, ']');
  rf_pool_free(scratch);
}
