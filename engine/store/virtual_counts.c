// `counts` for readers: plain rows and blobs as one table. A view would not do, since SQLite reads
// all of a UNION for each lookup by a subquery that sums. This table passes the conditions on.
#include <string.h>

#include "engine/store/counts.h"
#include "engine/store/virtual.h"

enum { COLUMN_RUN, COLUMN_EVENT, COLUMN_VALUE = 4 };

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
  sqlite3_stmt *spare; // kept, since a subquery opens a cursor for each outer row
} CountsTable;

typedef struct {
  sqlite3_vtab_cursor base;
  sqlite3_stmt *rows;
  bool at_end;
} CountsCursor;

static int connect_counts(sqlite3 *db, void *unused, int argc, const char *const *argv,
                          sqlite3_vtab **result, char **message) {
  (void)unused, (void)argc, (void)argv, (void)message;
  const int code = sqlite3_declare_vtab(
      db, "CREATE TABLE counts(run INTEGER, event INTEGER, node TEXT, name TEXT,"
          " value INTEGER NOT NULL, PRIMARY KEY(run, event, node, name)) WITHOUT ROWID");
  CountsTable *table = code == SQLITE_OK ? sqlite3_malloc(sizeof *table) : NULL;
  if (!table) return code == SQLITE_OK ? SQLITE_NOMEM : code;
  *table = (CountsTable){.db = db};
  *result = &table->base;
  return SQLITE_OK;
}

static int disconnect_counts(sqlite3_vtab *table) {
  sqlite3_finalize(((CountsTable *)table)->spare);
  sqlite3_free(table);
  return SQLITE_OK;
}

// NULL if the condition is left to SQLite, which checks the others again too.
static const char *operator_of(sqlite3_index_info *query, int i) {
  const struct sqlite3_index_constraint *condition = &query->aConstraint[i];
  if (!condition->usable || condition->iColumn < 0 || condition->iColumn >= COLUMN_VALUE ||
      sqlite3_stricmp(sqlite3_vtab_collation(query, i), "BINARY") != 0)
    return NULL;
  if (condition->op == SQLITE_INDEX_CONSTRAINT_EQ) return "=";
  if (condition->iColumn > COLUMN_EVENT) return NULL;
  if (condition->op == SQLITE_INDEX_CONSTRAINT_GT || condition->op == SQLITE_INDEX_CONSTRAINT_GE)
    return ">=";
  if (condition->op == SQLITE_INDEX_CONSTRAINT_LT || condition->op == SQLITE_INDEX_CONSTRAINT_LE)
    return "<=";
  return NULL;
}

// The plan is a statement. Listing the runs lets it find an event whose run is not given.
static int plan_counts(sqlite3_vtab *table, sqlite3_index_info *query) {
  (void)table;
  static const char *const names[] = {"run", "event", "node", "name"};
  bool fixed[COLUMN_VALUE] = {0};
  char *where = sqlite3_mprintf("true");
  for (int i = 0, n_used = 0; i < query->nConstraint && where; i++) {
    const char *sign = operator_of(query, i);
    if (!sign) continue;
    const int column = query->aConstraint[i].iColumn;
    query->aConstraintUsage[i].argvIndex = ++n_used;
    where = sqlite3_mprintf("%z AND %s %s ?%d", where, names[column], sign, n_used);
    fixed[column] |= *sign == '=';
  }
  if (where && !fixed[COLUMN_RUN])
    where = sqlite3_mprintf("%z AND run IN (SELECT run FROM main.runs)", where);
  if (!where) return SQLITE_NOMEM;
  query->idxStr = sqlite3_mprintf("SELECT run, event, node, name, value FROM main.counts WHERE %s"
                                  " UNION ALL " UNPACKED_COUNTS " WHERE %s ORDER BY 1, 2",
                                  where, "main", "main", where);
  sqlite3_free(where);
  query->needToFreeIdxStr = true;
  const double read = (fixed[COLUMN_EVENT] ? 30 : 1e6) * (fixed[COLUMN_RUN] ? 1 : 10);
  query->estimatedRows = (sqlite3_int64)(read / (1 + 4 * fixed[2]) / (1 + 4 * fixed[3]));
  query->estimatedCost = read + (double)query->estimatedRows;
  return query->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_counts(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
  CountsTable *table = (CountsTable *)base;
  CountsCursor *cursor = sqlite3_malloc(sizeof *cursor);
  if (!cursor) return SQLITE_NOMEM;
  *cursor = (CountsCursor){.rows = table->spare};
  table->spare = NULL;
  *result = &cursor->base;
  return SQLITE_OK;
}

static int close_counts(sqlite3_vtab_cursor *cursor) {
  CountsTable *table = (CountsTable *)cursor->pVtab;
  sqlite3_finalize(table->spare);
  table->spare = ((CountsCursor *)cursor)->rows;
  sqlite3_reset(table->spare);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int pass_error(sqlite3_vtab *table, int code) {
  sqlite3_free(table->zErrMsg);
  table->zErrMsg = sqlite3_mprintf("%s", sqlite3_errmsg(((CountsTable *)table)->db));
  return code;
}

static int next_count(sqlite3_vtab_cursor *base) {
  CountsCursor *cursor = (CountsCursor *)base;
  const int code = sqlite3_step(cursor->rows);
  cursor->at_end = code != SQLITE_ROW;
  return code == SQLITE_ROW || code == SQLITE_DONE ? SQLITE_OK : pass_error(base->pVtab, code);
}

static int find_counts(sqlite3_vtab_cursor *base, int unused, const char *sql, int argc,
                       sqlite3_value **argv) {
  (void)unused;
  CountsCursor *cursor = (CountsCursor *)base;
  int code = SQLITE_OK;
  sqlite3_reset(cursor->rows);
  if (!cursor->rows || strcmp(sqlite3_sql(cursor->rows), sql) != 0) {
    sqlite3_finalize(cursor->rows);
    code = sqlite3_prepare_v2(((CountsTable *)base->pVtab)->db, sql, -1, &cursor->rows, NULL);
  }
  for (int i = 0; i < argc && code == SQLITE_OK; i++)
    code = sqlite3_bind_value(cursor->rows, i + 1, argv[i]);
  return code == SQLITE_OK ? next_count(base) : pass_error(base->pVtab, code);
}

static int has_no_count(sqlite3_vtab_cursor *cursor) { return ((CountsCursor *)cursor)->at_end; }

static int read_count(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column) {
  sqlite3_result_value(result, sqlite3_column_value(((CountsCursor *)cursor)->rows, column));
  return SQLITE_OK;
}

void show_all_counts(sqlite3 *db) {
  static const sqlite3_module callbacks = {.xCreate = connect_counts,
                                           .xConnect = connect_counts,
                                           .xBestIndex = plan_counts,
                                           .xDisconnect = disconnect_counts,
                                           .xDestroy = disconnect_counts,
                                           .xOpen = open_counts,
                                           .xClose = close_counts,
                                           .xFilter = find_counts,
                                           .xNext = next_count,
                                           .xEof = has_no_count,
                                           .xColumn = read_count};
  add_count_function(db);
  if (!db_integer(db, "SELECT 1 FROM column_counts")) return;
  if (sqlite3_create_module(db, "all_counts", &callbacks, NULL) != SQLITE_OK) db_fail(db);
  db_execute(db, "CREATE VIRTUAL TABLE temp.counts USING all_counts");
}
