#include "engine/store/counts.h"

#include <string.h>

void save_count_names(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record) {
  sqlite3_stmt *insert = db_prepare(
      pool, db,
      "INSERT INTO column_counts VALUES(%lld, ?, ?, ?, NULL) ON CONFLICT(run, node, name)"
      " DO UPDATE SET total = total WHERE position = excluded.position",
      run);
  const int64_t n_before =
      db_integer(db, "SELECT count(*) FROM column_counts WHERE run = %lld", run);
  int n_saved = 0;
  for (int i = 0; i < record->n_counts; i++) {
    DB_RUN(insert, SQL_TEXT(record->counts[i].node), SQL_TEXT(record->counts[i].name), SQL_INT(i));
    n_saved += sqlite3_changes(db);
  }
  const int64_t n_now = db_integer(db, "SELECT count(*) FROM column_counts WHERE run = %lld", run);
  if (n_before && (n_now != n_before || n_saved != n_now))
    rf_fail(RF_USAGE, "run %lld began with other nodes or counters; run again without --resume",
            (long long)run);
}

void add_count_totals(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record,
                      const int64_t *sums) {
  sqlite3_stmt *add = db_prepare(
      pool, db, "INSERT INTO column_counts VALUES(%lld, ?, ?, ?, ?) " ADDING_TOTALS, run);
  for (int i = 0; i < record->n_counts; i++)
    DB_RUN(add, SQL_TEXT(record->counts[i].node), SQL_TEXT(record->counts[i].name), SQL_INT(i),
           SQL_INT(sums[i]));
}

const char *count_summands(RfPool *pool, const char *run) {
  return rf_text(pool,
                 "(SELECT node, name, value FROM main.counts WHERE run = %s UNION ALL"
                 " SELECT node, name, total FROM column_counts WHERE run = %s AND total NOT NULL)",
                 run, run);
}

static void count_at(sqlite3_context *context, int n_arguments, sqlite3_value **arguments) {
  (void)n_arguments;
  const char *counts = sqlite3_value_blob(arguments[0]);
  const int64_t position = sqlite3_value_int64(arguments[1]);
  int64_t value;
  if (!counts || position < 0 ||
      position >= sqlite3_value_bytes(arguments[0]) / (int)sizeof value) {
    sqlite3_result_error(context, "damaged: column_events lacks one of an event's counts", -1);
    return;
  }
  memcpy(&value, counts + (size_t)position * sizeof value, sizeof value);
  sqlite3_result_int64(context, value);
}

void add_count_function(sqlite3 *db) {
  if (sqlite3_create_function(db, "count_at", 2,
                              SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL, count_at,
                              NULL, NULL) != SQLITE_OK)
    db_fail(db);
}
