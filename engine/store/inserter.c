#include "engine/store/inserter.h"

enum { ROWS_AT_ONCE = 32 };

struct Inserter {
  RfPool *pool;
  sqlite3 *db;
  const char *beginning; // of the statements
  sqlite3_stmt *one_row, *many_rows;
  int n_columns, n_rows;
  SqlValue *values;
};

Inserter *inserter_new(RfPool *pool, sqlite3 *db, const char *table, const char *columns) {
  Inserter *inserter = NEW(pool, Inserter, 1);
  inserter->pool = pool;
  inserter->db = db;
  // OR FAIL spares SQLite a statement journal; a failure undoes the whole transaction anyway.
  inserter->beginning = rf_text(pool, "INSERT OR FAIL INTO main.%s(%s) VALUES",
                                db_quoted_names(pool, (RfNames){1, &table}), columns);
  inserter->n_columns = rf_split_text(pool, columns, ",").count;
  inserter->values = NEW(pool, SqlValue, ROWS_AT_ONCE * inserter->n_columns);
  return inserter;
}

// Statements are prepared on first use: a scan's many short runs need few of them.
static void insert(Inserter *inserter, sqlite3_stmt **statement, int first, int n_rows) {
  RfPool *pool = inserter->pool;
  if (!*statement) {
    RfNames rows = {0};
    while (rows.count < n_rows)
      rf_add_name(pool, &rows, db_placeholders(pool, inserter->n_columns));
    *statement = db_prepare(pool, inserter->db, "%s %s", inserter->beginning,
                            rf_join_names(pool, rows, ","));
  }
  db_bind(*statement, n_rows * inserter->n_columns,
          inserter->values + (size_t)first * (size_t)inserter->n_columns);
  db_step(*statement);
}

SqlValue *inserter_row(Inserter *inserter) {
  if (inserter->n_rows == ROWS_AT_ONCE) inserter_flush(inserter);
  return inserter->values + (size_t)inserter->n_rows++ * (size_t)inserter->n_columns;
}

void inserter_flush(Inserter *inserter) {
  const int n_rows = inserter->n_rows;
  inserter->n_rows = 0;
  if (n_rows == ROWS_AT_ONCE)
    insert(inserter, &inserter->many_rows, 0, ROWS_AT_ONCE);
  else
    for (int row = 0; row < n_rows; row++) insert(inserter, &inserter->one_row, row, 1);
}
