// SQLite's calls, made to rf_fail() with the file and the cause.
//
// SQL is formatted as by sqlite3_mprintf: %Q is quoted text or NULL, "%w" a quoted name, %lld an
// int64_t. Real numbers lose digits that way, so they go through db_bind().
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "recoflow/text.h"

typedef struct {
  int type; // SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT or SQLITE_NULL
  union {
    int64_t integer;
    double real;      // NaN is stored as NULL
    const char *text; // so is NULL
  };
} SqlValue;

#define SQL_INT(value) ((SqlValue){SQLITE_INTEGER, {.integer = (value)}})
#define SQL_REAL(value) ((SqlValue){SQLITE_FLOAT, {.real = (value)}})
#define SQL_TEXT(value) ((SqlValue){SQLITE_TEXT, {.text = (value)}})
#define SQL_NULL ((SqlValue){SQLITE_NULL, {0}})

_Noreturn void db_fail(sqlite3 *db);

void db_close_with(RfPool *pool, sqlite3 *db);
sqlite3 *db_in_memory(RfPool *pool); // empty, and private to this connection

// Gives a connection sqrt, pow, sin and their kin, which SQLite 3.34 lacks.
void db_add_maths(sqlite3 *db);

// Runs any number of statements.
void db_execute(sqlite3 *db, const char *format, ...);

// The first value of a query. NULL, or no row, gives 0, NaN or NULL.
int64_t db_integer(sqlite3 *db, const char *format, ...);
double db_real(sqlite3 *db, const char *format, ...);
const char *db_text(RfPool *pool, sqlite3 *db, const char *format, ...);
// An expression of one run's row in `runs`.
int64_t run_integer(sqlite3 *db, int64_t run, const char *expression);
const char *run_text(RfPool *pool, sqlite3 *db, int64_t run, const char *expression);
// The first value of every row.
RfNames db_names(RfPool *pool, sqlite3 *db, const char *format, ...);

// A statement that goes with the pool, which must not outlive the connection.
sqlite3_stmt *db_prepare(RfPool *pool, sqlite3 *db, const char *format, ...);
// The first statement of `sql`; NULL if it names a table or a column that no run has stored.
sqlite3_stmt *db_prepare_if_stored(RfPool *pool, sqlite3 *db, const char *sql);
void db_keep(RfPool *pool, sqlite3_stmt *statement);

// Starts a statement afresh with these parameters. Text is not copied.
void db_bind(sqlite3_stmt *statement, int count, const SqlValue *values);
#define DB_BIND(statement, ...) \
  db_bind(statement, COUNT_OF(((SqlValue[]){__VA_ARGS__})), (SqlValue[]){__VA_ARGS__})
// Runs a statement that returns no rows.
#define DB_RUN(statement, ...) (DB_BIND(statement, __VA_ARGS__), (void)db_step(statement))

// Whether there is another row. Until it says no, the statement keeps writers from committing.
bool db_step(sqlite3_stmt *statement);
// Runs `insert` for every row, with its values as the parameters.
void db_pour(sqlite3_stmt *rows, sqlite3_stmt *insert);
const char *db_column_name(sqlite3_stmt *statement, int column);
// Valid until the next step; NULL for NULL.
const char *db_column(sqlite3_stmt *statement, int column);
const char *db_column_copy(RfPool *pool, sqlite3_stmt *statement, int column); // "" for NULL

// Each name in double quotes, separated by commas.
const char *db_quoted_names(RfPool *pool, RfNames names);
// "ON CONFLICT(its primary key) DO UPDATE SET changes", as SQLite 3.34 needs it.
const char *db_upsert(RfPool *pool, sqlite3 *db, const char *table, const char *changes);
// "(?, ?, ?)"
const char *db_placeholders(RfPool *pool, int count);
