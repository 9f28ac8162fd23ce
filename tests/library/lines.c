#include "tests/library/lines.h"

#include <sqlite3.h>

#include "tests/support/support.h"

void write_rows(const char *path, const char *database, const char *separator, const char *sql) {
  FILE *file = fopen(path, "a");
  sqlite3 *db;
  sqlite3_stmt *rows;
  assert_non_null(file);
  assert_int_equal(sqlite3_open(database, &db), SQLITE_OK);
  if (sqlite3_prepare_v2(db, sql, -1, &rows, NULL)) fail_msg("%s: %s", sql, sqlite3_errmsg(db));
  while (sqlite3_step(rows) == SQLITE_ROW)
    for (int i = 0, n = sqlite3_column_count(rows); i < n; i++) {
      const int type = sqlite3_column_type(rows, i);
      if (type == SQLITE_FLOAT)
        fprintf(file, "%.17g", sqlite3_column_double(rows, i));
      else
        fputs(type == SQLITE_NULL ? "null" : (const char *)sqlite3_column_text(rows, i), file);
      fputs(i + 1 < n ? separator : "\n", file);
    }
  sqlite3_finalize(rows);
  sqlite3_close(db);
  assert_int_equal(fclose(file), 0);
}

void assert_same_results(const char *printed, const char *database) {
  const long long run = sql_int(database, "SELECT max(run) FROM runs");
  write_file("expected.txt", "");
  write_rows(
      "expected.txt", database, " ",
      rf_text(test_pool,
              "SELECT event, 'event', event, status, message, hash FROM events WHERE run = %lld",
              run));
  const RfNames queries = rf_split_text(
      test_pool,
      sql_text(
          database,
          "SELECT group_concat(printf('SELECT event, %%Q, %%s, event FROM %%s"
          " WHERE run = %%d AND node = %%Q',"
          "  iif(namesakes > 1, node || '.', '') || table_name, names, table_name, run, node), ';')"
          " FROM (SELECT run, table_name, node, group_concat('\"' || name || '\"') AS names,"
          "  count(*) OVER (PARTITION BY table_name) AS namesakes"
          "  FROM output_columns WHERE run = %lld GROUP BY table_name, node)",
          run),
      ";");
  assert_true(queries.count > 0);
  for (int i = 0; i < queries.count; i++)
    write_rows("expected.txt", database, " ", queries.items[i]);
  // SQLite keeps NaN as NULL and -0 as 0, and has rows in the order of their keys.
  const Outcome outcome =
      shell("export LC_ALL=C; sort -o expected.txt expected.txt &&"
            " awk '$1 == \"event\" {event = $2} $1 != \"event\" {gsub(/ nan/, \" null\")} {print "
            "event, $0 \" \"}' '%s' |"
            " sed 's/ -0 / 0 /g; s/ -0 / 0 /g; s/ $//' | sort | diff expected.txt - | head",
            printed);
  assert_string_equal(outcome.out, "");
  assert_string_equal(outcome.err, "");
}
