#include "engine/store/result.h"

RfResult *result_new(RfPool *pool) {
  RfResult *result = NEW(pool, RfResult, 1);
  *result = (RfResult){.pool = pool, .memory = db_in_memory(pool), .message = ""};
  return result;
}

RfCursor *result_stream(RfResult *result, const char *name, sqlite3_stmt *rows) {
  RfCursor *table = NEW(result->pool, RfCursor, 1);
  *table = (RfCursor){.result = result, .name = rf_text(result->pool, "%s", name), .rows = rows};
  *APPEND(result->pool, result->tables, result->n_tables) = table;
  return table;
}

// The stored columns are numbered, since names may repeat or be empty.
static RfCursor *table_in_memory(RfResult *result, const char *name, RfNames columns) {
  RfPool *pool = result->pool;
  sqlite3 *db = result->memory;
  RfNames stored = {0}, shown = {0};
  for (int i = 0; i < columns.count; i++) {
    rf_add_name(pool, &stored, rf_text(pool, "c%d", i));
    rf_add_name(
        pool, &shown,
        rf_text(pool, "c%d AS %s", i, db_quoted_names(pool, (RfNames){1, &columns.items[i]})));
  }
  const int number = result->n_tables;
  db_execute(db, "CREATE TABLE t%d(%s)", number, rf_join_names(pool, stored, ", "));
  sqlite3_stmt *insert = db_prepare(pool, db, "INSERT INTO t%d VALUES%s", number,
                                    db_placeholders(pool, columns.count));
  RfCursor *table = result_stream(
      result, name,
      db_prepare(pool, db, "SELECT %s FROM t%d", rf_join_names(pool, shown, ", "), number));
  table->insert = insert;
  return table;
}

RfCursor *result_table(RfResult *result, const char *name, const char *columns) {
  return table_in_memory(result, name, rf_split_text(result->pool, columns, " "));
}

void result_facts(RfResult *result, const char *name, int count, const Fact *facts) {
  RfNames columns = {0};
  SqlValue *values = NEW(result->pool, SqlValue, count);
  for (int i = 0; i < count; i++) {
    rf_add_name(result->pool, &columns, facts[i].name);
    values[i] = facts[i].value;
  }
  sqlite3_stmt *insert = table_in_memory(result, name, columns)->insert;
  db_bind(insert, count, values);
  db_step(insert);
}

void result_copy(RfResult *result, const char *name, sqlite3_stmt *rows) {
  RfNames columns = {0};
  for (int i = 0; i < sqlite3_column_count(rows); i++)
    rf_add_name(result->pool, &columns, db_column_name(rows, i));
  db_pour(rows, table_in_memory(result, name, columns)->insert);
}

void result_conclude(RfResult *result, RfStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  result->message = rf_text_of_list(result->pool, format, arguments);
  va_end(arguments);
  result->status = status;
}

void result_return(const RfResult *result) {
  if (result->status != RF_OK) rf_fail(result->status, "%s", result->message);
}
