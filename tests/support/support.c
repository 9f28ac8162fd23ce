#include "tests/support/support.h"

#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "engine/store/sql.h"

enum { MAX_OUTPUT = 64 << 20 };

RfPool *test_pool;
static const char *scratch;

// The formatted arguments of the calling function, whose last named one is `format`.
#define FORMATTED(result) \
  char *result; \
  { \
    va_list arguments; \
    va_start(arguments, format); \
    (result) = rf_text_of_list(test_pool, format, arguments); \
    va_end(arguments); \
  }

void fail_test(const char *file, int line, const char *format, ...) {
  FORMATTED(message)
  fprintf(stderr, "%s:%d: %s\n", file, line, message);
  _fail(file, line);
  abort();
}

int enter_scratch(void **state) {
  (void)state;
  test_pool = rf_pool_new(NULL);
  scratch = mkdtemp(rf_text(test_pool, "%s/recoflow-test-XXXXXX", P_tmpdir));
  return scratch ? chdir(scratch) : -1;
}

int leave_scratch(void **state) {
  (void)state;
  const int status = chdir("/") || system(rf_text(test_pool, "rm -rf '%s'", scratch));
  rf_pool_free(test_pool);
  return status;
}

Outcome shell(const char *format, ...) {
  FORMATTED(line)
  const char *out = rf_text(test_pool, "%s/.stdout", scratch);
  const char *err = rf_text(test_pool, "%s/.stderr", scratch);
  const int status = system(rf_text(test_pool, "(%s\n) </dev/null >'%s' 2>'%s'", line, out, err));
  return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                   read_text_file(test_pool, out, MAX_OUTPUT),
                   read_text_file(test_pool, err, MAX_OUTPUT)};
}

Outcome succeed(const char *format, ...) {
  FORMATTED(line)
  const Outcome outcome = shell("%s", line);
  if (outcome.status != 0) fail_msg("%s: status %d\n%s", line, outcome.status, outcome.err);
  return outcome;
}

const char *recoflow(const char *format, ...) {
  FORMATTED(line)
  return succeed("\"$RECOFLOW\" %s", line).out;
}

Outcome run_page(const char *page) {
  const Outcome outcome = shell(
      "PATH=$(dirname \"$RECOFLOW\"):$PATH\n"
      "\"$RECOFLOW_SOURCE/tests/support/run_page.py\" \"$RECOFLOW_SOURCE/docs/%s\" --no-python",
      page);
  if (outcome.status != 0) fail_msg("docs/%s: status %d\n%s", page, outcome.status, outcome.err);
  return outcome;
}

void check_near(const char *file, int line, const char *what, double value, double expected,
                double tolerance) {
  if (!(fabs(value - expected) <= tolerance))
    fail_test(file, line, "%s is %.9g, not %.9g within %g", what, value, expected, tolerance);
}

void assert_contains(const char *string, const char *piece) {
  if (!string || !strstr(string, piece))
    fail_msg("no '%s' in: %s", piece, string ? string : "NULL");
}

void assert_contains_all(const char *string, const char *pieces) {
  const RfNames wanted = rf_split_text(test_pool, pieces, "|");
  for (int i = 0; i < wanted.count; i++) assert_contains(string, wanted.items[i]);
}

void assert_refused(const char *pieces, const char *format, ...) {
  FORMATTED(line)
  const Outcome outcome = shell("\"$RECOFLOW\" %s", line);
  if (outcome.status != RF_USAGE)
    fail_msg("recoflow %s: status %d, not 2\n%s", line, outcome.status, outcome.err);
  assert_contains_all(outcome.err, pieces);
}

void write_file(const char *path, const char *content) {
  if (strchr(path, '/')) assert_int_equal(shell("mkdir -p \"$(dirname '%s')\"", path).status, 0);
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  fputs(content, file);
  assert_int_equal(fclose(file), 0);
}

FILE *start_table(const char *path, const char *header) {
  write_file(path, header);
  FILE *file = fopen(path, "a");
  assert_non_null(file);
  return file;
}

const char *save_simulation(const char *pipeline, int n_events) {
  const char *advice = recoflow("export %s --simulate %d -o in", pipeline, n_events);
  return rf_text(test_pool, "%s %s", pipeline,
                 rf_split_text(test_pool, strstr(advice, "-g"), "\n").items[0]);
}

// Runs every statement and keeps the first value that any returns.
static const char *first_value(const char *database, const char *sql, bool expect_row) {
  sqlite3 *connection;
  assert_int_equal(sqlite3_open(database, &connection), SQLITE_OK);
  sqlite3_busy_timeout(connection, 60000);
  db_add_maths(connection);
  const char *value = NULL;
  bool found = false;
  for (const char *rest = sql; *rest;) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(connection, rest, -1, &statement, &rest) != SQLITE_OK)
      fail_msg("%s: %s", sql, sqlite3_errmsg(connection));
    if (statement && sqlite3_step(statement) == SQLITE_ROW && !found) {
      found = true;
      if (sqlite3_column_type(statement, 0) == SQLITE_FLOAT)
        value = rf_real_text(test_pool, sqlite3_column_double(statement, 0));
      else if (sqlite3_column_type(statement, 0) != SQLITE_NULL)
        value = rf_text(test_pool, "%s", sqlite3_column_text(statement, 0));
    }
    if (sqlite3_finalize(statement) != SQLITE_OK)
      fail_msg("%s: %s", sql, sqlite3_errmsg(connection));
  }
  sqlite3_close(connection);
  if (expect_row && !found) fail_msg("no row from: %s", sql);
  return value;
}

const char *sql_text(const char *database, const char *format, ...) {
  FORMATTED(sql)
  return first_value(database, sql, true);
}

int64_t sql_int(const char *database, const char *format, ...) {
  FORMATTED(sql)
  const char *value = first_value(database, sql, true);
  return value ? strtoll(value, NULL, 10) : 0;
}

double sql_real(const char *database, const char *format, ...) {
  FORMATTED(sql)
  const char *value = first_value(database, sql, true);
  return value ? strtod(value, NULL) : (double)NAN;
}

void sql_run(const char *database, const char *format, ...) {
  FORMATTED(sql)
  first_value(database, sql, false);
}

const char *output_hash(const char *format, ...) {
  FORMATTED(line)
  recoflow("run %s --storage none -o hashes.db", line);
  const char *hash = sql_text("hashes.db", "SELECT output_hash FROM runs ORDER BY run DESC");
  assert_non_null(hash);
  return hash;
}

const char *install_build(void) {
  const char *prefix = rf_text(test_pool, "%s/installed", scratch);
  const Outcome outcome =
      shell("meson install -C \"$RECOFLOW_BUILD\" --no-rebuild --quiet --destdir '%s/staged' &&"
            " mv '%s/staged'\"$RECOFLOW_PREFIX\" '%s'",
            scratch, scratch, prefix);
  if (outcome.status != 0) fail_msg("meson install: %s%s", outcome.out, outcome.err);
  setenv("PKG_CONFIG_PATH",
         rf_text(test_pool, "%s/%s/pkgconfig", prefix, getenv("RECOFLOW_LIBDIR")), 1);
  return prefix;
}

const char *build_flags(void) { return getenv("RECOFLOW_FLAGS"); }

const char *need_reference_data(void) {
  const char *folder = getenv("RECOFLOW_REFERENCE_DATA");
  if (!folder) folder = rf_text(test_pool, "%s/../shared/data", getenv("RECOFLOW_SOURCE"));
  if (!is_folder(folder)) {
    if (getenv("RECOFLOW_REQUIRE_DATA")) fail_msg("no reference data in %s", folder);
    skip();
  }
  setenv("DATA", folder, 1);
  return folder;
}

void need_gpu(void) {
  if (shell("\"$RECOFLOW\" run demo --simulate 1 --backend cuda -o probe.db").status != 0) skip();
}

void need_full_speed(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip();
#endif
}
