// Reference tables into SQL, so that tests can join them with results.
#include "tests/support/support.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "engine/source/files/csv.h"
#include "engine/source/files/formats.h"
#include "engine/source/files/number.h"

static void execute(sqlite3 *connection, const char *sql) {
  if (sqlite3_exec(connection, sql, NULL, NULL, NULL) != SQLITE_OK)
    fail_msg("%s: %s", sql, sqlite3_errmsg(connection));
}

// Joins with a results table can use an index only if the columns have a numeric affinity.
static sqlite3_stmt *create_table(sqlite3 *connection, const char *table, RfNames names,
                                  const bool *real) {
  RfNames columns = {0}, marks = {0};
  for (int i = 0; i < names.count; i++) {
    rf_add_name(test_pool, &columns,
                rf_text(test_pool, "\"%s\" %s", names.items[i], real[i] ? "REAL" : "INTEGER"));
    rf_add_name(test_pool, &marks, "?");
  }
  execute(connection, rf_text(test_pool, "CREATE TABLE %s (%s)", table,
                              rf_join_names(test_pool, columns, ",")));
  sqlite3_stmt *insert = NULL;
  const char *sql =
      rf_text(test_pool, "INSERT INTO %s VALUES (%s)", table, rf_join_names(test_pool, marks, ","));
  assert_int_equal(sqlite3_prepare_v2(connection, sql, -1, &insert, NULL), SQLITE_OK);
  return insert;
}

static void insert_row(sqlite3_stmt *insert) {
  assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
  sqlite3_reset(insert);
  sqlite3_clear_bindings(insert);
}

static void bind_field(sqlite3_stmt *insert, int position, const char *field) {
  Spelling spelling;
  int64_t integer = 0;
  char *end = NULL;
  const double real = strtod(field, &end);
  if (parse_number(field, TYPE_I64, &integer, &spelling))
    sqlite3_bind_int64(insert, position, integer);
  else if (*end)
    sqlite3_bind_text(insert, position, field, -1, SQLITE_STATIC);
  else if (*field)
    sqlite3_bind_double(insert, position, real);
}

// Which columns have a decimal point anywhere.
static const bool *find_real_columns(const FileStamp *file) {
  CsvReader *reader = csv_open(test_pool, cache_new(test_pool, NULL), file);
  assert_non_null(csv_next_line(reader));
  const int n_columns = csv_fields(reader, ',').count;
  bool *real = NEW(test_pool, bool, n_columns);
  while (csv_next_line(reader)) {
    const RfNames fields = csv_fields(reader, ',');
    assert_int_equal(fields.count, n_columns);
    for (int i = 0; i < n_columns; i++) real[i] |= strchr(fields.items[i], '.') != NULL;
  }
  return real;
}

static void import_csv(sqlite3 *connection, const char *table, const char *path) {
  const FileStamp *file = stamp_file(test_pool, path);
  const bool *real = find_real_columns(file);
  CsvReader *reader = csv_open(test_pool, cache_new(test_pool, NULL), file);
  csv_next_line(reader);
  sqlite3_stmt *insert = create_table(connection, table, csv_fields(reader, ','), real);
  while (csv_next_line(reader)) {
    const RfNames fields = csv_fields(reader, ',');
    for (int i = 0; i < fields.count; i++) bind_field(insert, i + 1, fields.items[i]);
    insert_row(insert);
  }
  sqlite3_finalize(insert);
}

static void import_npz(sqlite3 *connection, const char *table, const char *path) {
  FileCache *cache = cache_new(test_pool, NULL);
  const RfNames names = read_table_file(test_pool, (Readers){0}, cache, path, NULL, 0, NULL)->names;
  WantedColumn *wanted = NEW(test_pool, WantedColumn, names.count);
  for (int i = 0; i < names.count; i++) rf_add_name(test_pool, &wanted[i].names, names.items[i]);
  const StoredTable *stored =
      read_table_file(test_pool, (Readers){0}, cache, path, NULL, names.count, wanted);

  bool *real = NEW(test_pool, bool, names.count);
  void **values = NEW(test_pool, void *, names.count);
  for (int i = 0; i < names.count; i++) {
    real[i] = stored->columns[i].encoding.kind == KIND_REAL;
    values[i] = NEW(test_pool, int64_t, stored->n_rows);
    assert_int_equal(read_converted(stored, &stored->columns[i], 0, stored->n_rows,
                                    real[i] ? TYPE_F64 : TYPE_I64, values[i]),
                     stored->n_rows);
  }
  sqlite3_stmt *insert = create_table(connection, table, names, real);
  for (int64_t row = 0; row < stored->n_rows; row++) {
    for (int i = 0; i < names.count; i++)
      if (real[i])
        sqlite3_bind_double(insert, i + 1, rf_real_at(TYPE_F64, values[i], row));
      else
        sqlite3_bind_int64(insert, i + 1, rf_integer_at(TYPE_I64, values[i], row));
    insert_row(insert);
  }
  sqlite3_finalize(insert);
}

void import_table(const char *database, const char *table, const char *path) {
  sqlite3 *connection = NULL;
  assert_int_equal(sqlite3_open(database, &connection), SQLITE_OK);
  execute(connection, "BEGIN");
  (rf_ends_with(path, ".npz") ? import_npz : import_csv)(connection, table, path);
  execute(connection, "COMMIT");
  sqlite3_close(connection);
}
