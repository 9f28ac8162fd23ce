#include "engine/store/totals.h"

const char *adding_sums(RfPool *pool, sqlite3 *db, const char *table) {
  if (rf_same_text(table, "metric_digits"))
    return db_upsert(pool, db, table,
                     "numerator = numerator + excluded.numerator,"
                     " sum_squares = sum_squares + excluded.sum_squares");
  return db_upsert(pool, db, table,
                   rf_same_text(table, "cutflow")
                       ? "tested = tested + excluded.tested, passed = passed + excluded.passed"
                       : "numerator = numerator + excluded.numerator,"
                         " denominator = denominator + excluded.denominator,"
                         " sum_squares = sum_squares + excluded.sum_squares");
}

static sqlite3_stmt *prepare_sum(RfPool *pool, sqlite3 *db, const char *table,
                                 const char *columns) {
  const char *places = db_placeholders(pool, rf_split_text(pool, columns, ",").count);
  return db_prepare(pool, db, "INSERT INTO %s(%s) VALUES%s %s", table, columns, places,
                    adding_sums(pool, db, table));
}

// outcomes[step] candidates failed there first, and outcomes[n_cuts] passed every cut.
static void add_cutflow(sqlite3_stmt *sum, int64_t run, const CutflowRecord *flow, const char *key,
                        const int64_t *outcomes) {
  int64_t tested = 0;
  for (int step = 0; step <= flow->n_cuts; step++) tested += outcomes[step];
  for (int step = 0; step < flow->n_cuts; step++) {
    const int64_t passed = tested - outcomes[step];
    DB_RUN(sum, SQL_INT(run), SQL_TEXT(flow->node), SQL_TEXT(key), SQL_INT(step),
           SQL_TEXT(flow->cuts[step]), SQL_INT(tested), SQL_INT(passed));
    tested = passed;
  }
}

void add_cutflows(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record,
                  const int64_t *sums) {
  sqlite3_stmt *sum = prepare_sum(pool, db, "cutflow", "run, node, key, step, cut, tested, passed");
  for (int i = 0; i < record->n_cutflows; i++) {
    const CutflowRecord *flow = &record->cutflows[i];
    for (int key = 0; key < (flow->keys ? flow->n_keys : 1); key++)
      add_cutflow(sum, run, flow, flow->keys ? flow->keys[key] : "",
                  &sums[flow->first + key * (flow->n_cuts + 1)]);
  }
}

#define SUM_COLUMNS "unit, kind, numerator, denominator, sum_squares, scale, position"

void add_metrics(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record,
                 const int64_t *tallies) {
  static const char *const kinds[] = {[METRIC_RATIO] = "ratio",
                                      [METRIC_MEAN] = "mean",
                                      [METRIC_WIDTH] = "width",
                                      [METRIC_SUM] = "sum",
                                      [METRIC_COUNT] = "count"};
  sqlite3_stmt *headline = prepare_sum(pool, db, "metrics", "run, node, name, " SUM_COLUMNS);
  sqlite3_stmt *bin =
      prepare_sum(pool, db, "metric_bins", "run, node, name, axis, low, high, " SUM_COLUMNS);
  sqlite3_stmt *digit =
      prepare_sum(pool, db, "metric_digits", "run, node, name, power, numerator, sum_squares");
  for (int i = 0; i < record->n_metrics; i++, tallies += TALLY_SIZE) {
    const RfMetric *metric = &record->metrics[i].metric;
#define WHICH SQL_INT(run), SQL_TEXT(record->metrics[i].node), SQL_TEXT(metric->name)
#define SUMS \
  SQL_TEXT(metric->unit ? metric->unit : ""), SQL_TEXT(kinds[metric->kind]), \
      SQL_INT(tallies[TALLY_SUM]), SQL_INT(tallies[TALLY_COUNT]), SQL_INT(tallies[TALLY_SQUARES]), \
      SQL_REAL(metric->scale != 0 ? metric->scale : !metric->exact), SQL_INT(i)
    if (metric->kind == METRIC_DIGIT) {
      if (tallies[TALLY_SUM] || tallies[TALLY_SQUARES])
        DB_RUN(digit, WHICH, SQL_INT((int64_t)metric->low), SQL_INT(tallies[TALLY_SUM]),
               SQL_INT(tallies[TALLY_SQUARES]));
    } else if (metric->axis)
      DB_RUN(bin, WHICH, SQL_TEXT(metric->axis), SQL_REAL(metric->low), SQL_REAL(metric->high),
             SUMS);
    else
      DB_RUN(headline, WHICH, SUMS);
  }
}

// With n values of mean m and standard deviation s:
//   ratio  m +- sqrt(m (1 - m) / n)      mean  m +- s / sqrt(n)      width  s +- s / sqrt(2 n)
//   count  n +- sqrt(n)                  sum   n m +- sqrt(sum of squares)
// Division by zero gives NULL in SQL, so a metric without entries has no value.
#define MEAN "(1.0 * numerator / denominator)"
#define WIDTH "(sqrt(max(0, 1.0 * sum_squares / denominator - " MEAN " * " MEAN ")) / scale)"

// SQLite makes a real of an integer that overflows.
static long double digit_in(sqlite3_stmt *row, int column) {
  return sqlite3_column_type(row, column) == SQLITE_INTEGER
             ? (long double)sqlite3_column_int64(row, column)
             : (long double)sqlite3_column_double(row, column);
}

// A sum and what rounding took from it.
typedef struct {
  long double value, rest;
} WideSum;

static void add_digit(WideSum *sum, sqlite3_stmt *row, int column) {
  const long double term = ldexpl(digit_in(row, column), sqlite3_column_int(row, 0));
  const long double total = sum->value + term, added = total - sum->value;
  *sum = (WideSum){total, sum->rest + ((sum->value - (total - added)) + (term - added))};
}

// sqrt(n squares - sum^2) / n, of which the two terms nearly cancel if the mean is far from 0.
static long double width_from(WideSum sum, WideSum squares, long double n) {
  const long double square = sum.value * sum.value;
  const long double rest =
      n * squares.rest - fmal(sum.value, sum.value, -square) - 2 * sum.value * sum.rest;
  return sqrtl(fmaxl(0, fmal(n, squares.value, -square) + rest)) / n;
}

// From the highest digit down, so that what cancels does so before anything is rounded.
static void update_exact_metrics(RfPool *pool, sqlite3 *db, int64_t run) {
  sqlite3_stmt *metrics = db_prepare(pool, db,
                                     "SELECT node, name, kind, denominator FROM metrics"
                                     " WHERE run = %lld AND scale = 0",
                                     run);
  sqlite3_stmt *digits = db_prepare(pool, db,
                                    "SELECT power, numerator, sum_squares FROM metric_digits WHERE"
                                    " run = %lld AND node = ? AND name = ? ORDER BY power DESC",
                                    run);
  sqlite3_stmt *update = db_prepare(
      pool, db,
      "UPDATE metrics SET value = ?, error = ? WHERE run = %lld AND node = ? AND name = ?", run);
  while (db_step(metrics)) {
    const SqlValue node = SQL_TEXT(db_column_copy(pool, metrics, 0));
    const SqlValue name = SQL_TEXT(db_column_copy(pool, metrics, 1));
    WideSum sum = {0}, squares = {0};
    for (DB_BIND(digits, node, name); db_step(digits);) {
      add_digit(&sum, digits, 1);
      add_digit(&squares, digits, 2);
    }
    const long double n = digit_in(metrics, 3), width = width_from(sum, squares, n);
    long double value = sum.value / n, error = width / sqrtl(n);
    if (rf_same_text(db_column(metrics, 2), "sum")) value = sum.value, error = sqrtl(squares.value);
    if (rf_same_text(db_column(metrics, 2), "width")) value = width, error = width / sqrtl(2 * n);
    DB_RUN(update, SQL_REAL((double)value), SQL_REAL((double)error), node, name);
  }
}

void update_metrics(RfPool *pool, sqlite3 *db, int64_t run) {
  static const char *const tables[] = {"metrics", "metric_bins"};
  for (int i = 0; i < COUNT_OF(tables); i++)
    db_execute(db,
               "UPDATE %s SET value = CASE kind WHEN 'count' THEN denominator"
               " WHEN 'ratio' THEN " MEAN " WHEN 'mean' THEN " MEAN " / scale ELSE " WIDTH
               " END, error = CASE kind"
               " WHEN 'count' THEN sqrt(denominator)"
               " WHEN 'ratio' THEN sqrt(max(0, " MEAN " * (1 - " MEAN ")) / denominator)"
               " WHEN 'mean' THEN " WIDTH " / sqrt(denominator)"
               " ELSE " WIDTH " / sqrt(2.0 * denominator) END WHERE run = %lld",
               tables[i], run);
  update_exact_metrics(pool, db, run);
}

const char *total_events(RfPool *pool, sqlite3 *db, int64_t run) {
  sqlite3_stmt *events = db_prepare(
      pool, db,
      "SELECT coalesce(hash, status), hash IS NULL FROM events WHERE run = %lld ORDER BY event",
      run);
  Hash hash = {0};
  int64_t n_events = 0, n_failed = 0;
  for (; db_step(events); n_events++) {
    const char *outcome = db_column(events, 0);
    hash = hash_more(hash, outcome, strlen(outcome));
    n_failed += sqlite3_column_int(events, 1);
  }
  const char *digits = hash_text(pool, hash);
  db_execute(db,
             "UPDATE runs SET events = %lld, failed_events = %lld, output_hash = %Q"
             " WHERE run = %lld",
             n_events, n_failed, digits, run);
  return digits;
}
