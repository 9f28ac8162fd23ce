#include "engine/store/sql.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

void db_fail(sqlite3 *db) {
  const int code = sqlite3_errcode(db);
  const char *path = sqlite3_db_filename(db, "main");
  if (code == SQLITE_IOERR && sqlite3_system_errno(db))
    rf_fail(RF_FAILED, "%s: %s: %s", path, sqlite3_errmsg(db), strerror(sqlite3_system_errno(db)));
  const bool bad_file = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_READONLY;
  rf_fail(bad_file ? RF_USAGE : RF_FAILED, "%s: %s", path, sqlite3_errmsg(db));
}

static void close_connection(void *db) { sqlite3_close_v2(db); }

void db_close_with(RfPool *pool, sqlite3 *db) { rf_pool_defer(pool, close_connection, db); }

sqlite3 *db_in_memory(RfPool *pool) {
  sqlite3 *db;
  const int code = sqlite3_open(":memory:", &db);
  db_close_with(pool, db);
  if (code != SQLITE_OK) rf_fail(RF_FAILED, "out of host memory");
  return db;
}

// Declares `sql`, from the calling function's `format` and further arguments; sqlite3_free() it.
#define FORMAT_SQL(sql) \
  va_list arguments; \
  va_start(arguments, format); \
  char *sql = sqlite3_vmprintf(format, arguments); \
  va_end(arguments); \
  if (!(sql)) rf_fail(RF_FAILED, "out of host memory")

void db_execute(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql);
  const int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  if (code != SQLITE_OK) db_fail(db);
}

static sqlite3_stmt *prepare_and_free(sqlite3 *db, char *sql) {
  sqlite3_stmt *statement;
  const int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  sqlite3_free(sql);
  if (code != SQLITE_OK) db_fail(db);
  return statement;
}

// Leaves the statement on its first row; without one, every value reads as NULL.
static sqlite3_stmt *first_row(sqlite3 *db, char *sql) {
  sqlite3_stmt *statement = prepare_and_free(db, sql);
  const int code = sqlite3_step(statement);
  if (code == SQLITE_ROW || code == SQLITE_DONE) return statement;
  sqlite3_finalize(statement);
  db_fail(db);
}

int64_t db_integer(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql);
  sqlite3_stmt *row = first_row(db, sql);
  const int64_t value = sqlite3_column_int64(row, 0);
  sqlite3_finalize(row);
  return value;
}

double db_real(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql);
  sqlite3_stmt *row = first_row(db, sql);
  const bool missing = sqlite3_column_type(row, 0) == SQLITE_NULL;
  const double value = missing ? (double)NAN : sqlite3_column_double(row, 0);
  sqlite3_finalize(row);
  return value;
}

static void finalize(void *statement) { sqlite3_finalize(statement); }

void db_keep(RfPool *pool, sqlite3_stmt *statement) { rf_pool_defer(pool, finalize, statement); }

const char *db_text(RfPool *pool, sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql);
  sqlite3_stmt *row = first_row(db, sql);
  db_keep(pool, row);
  const char *value = db_column(row, 0);
  if (value) value = rf_text(pool, "%s", value);
  sqlite3_reset(row);
  return value;
}

int64_t run_integer(sqlite3 *db, int64_t run, const char *expression) {
  return db_integer(db, "SELECT %s FROM runs WHERE run = %lld", expression, run);
}

const char *run_text(RfPool *pool, sqlite3 *db, int64_t run, const char *expression) {
  return db_text(pool, db, "SELECT %s FROM runs WHERE run = %lld", expression, run);
}

sqlite3_stmt *db_prepare(RfPool *pool, sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql);
  sqlite3_stmt *statement = prepare_and_free(db, sql);
  db_keep(pool, statement);
  return statement;
}

sqlite3_stmt *db_prepare_if_stored(RfPool *pool, sqlite3 *db, const char *sql) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK &&
      !strstr(sqlite3_errmsg(db), "no such table") && !strstr(sqlite3_errmsg(db), "no such column"))
    db_fail(db);
  db_keep(pool, statement);
  return statement;
}

RfNames db_names(RfPool *pool, sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql);
  sqlite3_stmt *rows = prepare_and_free(db, sql);
  db_keep(pool, rows);
  RfNames names = {0};
  while (db_step(rows))
    if (db_column(rows, 0)) rf_add_name(pool, &names, rf_text(pool, "%s", db_column(rows, 0)));
  return names;
}

static int bind_value(sqlite3_stmt *statement, int position, SqlValue value) {
  switch (value.type) {
  case SQLITE_INTEGER:
    return sqlite3_bind_int64(statement, position, value.integer);
  case SQLITE_FLOAT:
    return sqlite3_bind_double(statement, position, value.real);
  case SQLITE_TEXT:
    return sqlite3_bind_text(statement, position, value.text, -1, SQLITE_STATIC);
  default:
    return sqlite3_bind_null(statement, position);
  }
}

void db_bind(sqlite3_stmt *statement, int count, const SqlValue *values) {
  sqlite3_reset(statement);
  for (int i = 0; i < count; i++)
    if (bind_value(statement, i + 1, values[i]) != SQLITE_OK) db_fail(sqlite3_db_handle(statement));
}

bool db_step(sqlite3_stmt *statement) {
  const int code = sqlite3_step(statement);
  if (code != SQLITE_ROW && code != SQLITE_DONE) db_fail(sqlite3_db_handle(statement));
  return code == SQLITE_ROW;
}

void db_pour(sqlite3_stmt *rows, sqlite3_stmt *insert) {
  while (db_step(rows)) {
    sqlite3_reset(insert);
    for (int i = 0; i < sqlite3_column_count(rows); i++)
      if (sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i)) != SQLITE_OK)
        db_fail(sqlite3_db_handle(insert));
    db_step(insert);
  }
}

const char *db_column_name(sqlite3_stmt *statement, int column) {
  const char *name = sqlite3_column_name(statement, column);
  if (!name) rf_fail(RF_FAILED, "out of host memory");
  return name;
}

const char *db_column(sqlite3_stmt *statement, int column) {
  if (sqlite3_column_type(statement, column) == SQLITE_NULL) return NULL;
  const char *value = (const char *)sqlite3_column_text(statement, column);
  if (!value && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
    rf_fail(RF_FAILED, "out of host memory");
  return value ? value : "";
}

const char *db_column_copy(RfPool *pool, sqlite3_stmt *statement, int column) {
  const char *value = db_column(statement, column);
  return rf_text(pool, "%s", value ? value : "");
}

const char *db_quoted_names(RfPool *pool, RfNames names) {
  RfNames quoted = {0};
  for (int i = 0; i < names.count; i++) {
    const size_t size = 2 * strlen(names.items[i]) + 3;
    char *name = NEW(pool, char, size);
    rf_add_name(pool, &quoted, sqlite3_snprintf((int)size, name, "\"%w\"", names.items[i]));
  }
  return rf_join_names(pool, quoted, ", ");
}

const char *db_placeholders(RfPool *pool, int count) {
  RfNames marks = {0};
  for (int i = 0; i < count; i++) rf_add_name(pool, &marks, "?");
  return rf_text(pool, "(%s)", rf_join_names(pool, marks, ", "));
}

const char *db_upsert(RfPool *pool, sqlite3 *db, const char *table, const char *changes) {
  const RfNames key = db_names(pool, db, "SELECT name FROM pragma_table_info(%Q) WHERE pk", table);
  return rf_text(pool, "ON CONFLICT(%s) DO UPDATE SET %s", db_quoted_names(pool, key), changes);
}
