#include "engine/tools/report/histograms.h"

#include <stdlib.h>

#include "engine/store/layout.h"

enum { N_BINS = 40, MOST_BINS = 2 * N_BINS, SAMPLED_ROWS = 20000 };

// The range leaves out this share of the sampled values at each end, so that outliers cannot
// squeeze it.
#define TAIL 0.002

typedef struct {
  int run; // position in the report
  const char *node;
  int64_t events, outside, counts[MOST_BINS];
} Series;

typedef struct {
  const char *table, *name, *selection;
  bool logarithmic, shown;
  RfColumn column;
  int n_sampled, n_bins, n_series;
  double *sampled;
  double low, width; // of the value, or of its decimal logarithm
  Series *series;
} Histogram;

typedef struct {
  RfPool *pool;
  int count, n_events;
  Histogram *items;
} Histograms;

static void list_histograms(Histograms *all, const char *sql, StoredRun run) {
  RfPool *pool = all->pool;
  sqlite3_stmt *rows = db_prepare(pool, run.db, "%s", sql);
  DB_BIND(rows, SQL_INT(run.run));
  while (db_step(rows)) {
    bool known = false;
    for (const Histogram *old = all->items; old && old < all->items + all->count; old++)
      known |= rf_same_text(old->table, db_column(rows, 0)) &&
               rf_same_text(old->name, db_column(rows, 1));
    if (known) continue;
    *APPEND(pool, all->items, all->count) = (Histogram){.table = db_column_copy(pool, rows, 0),
                                                        .name = db_column_copy(pool, rows, 1),
                                                        .selection = db_column_copy(pool, rows, 2),
                                                        .logarithmic = sqlite3_column_int(rows, 3),
                                                        .shown = sqlite3_column_int(rows, 4)};
  }
}

// A selection may name a column that this run did not store.
static bool applies(RfPool *pool, const Histogram *histogram, const Layout *layout, sqlite3 *db) {
  if (!rf_same_text(histogram->table, layout->table) || find_field(layout, histogram->name) < 0)
    return false;
  return db_prepare_if_stored(
      pool, db,
      rf_text(pool, "SELECT %s FROM %s", *histogram->selection ? histogram->selection : "1",
              db_quoted_names(pool, (RfNames){1, (const char **)&layout->table})));
}

static void sample(Histograms *all, Histogram *histogram, double value) {
  if (isfinite(value)) *APPEND(all->pool, histogram->sampled, histogram->n_sampled) = value;
}

static void count(Histograms *all, Histogram *histogram, double value) {
  (void)all;
  Series *series = &histogram->series[histogram->n_series - 1];
  const double bin = (value - histogram->low) / histogram->width;
  if (bin >= 0 &&
      bin <= histogram->n_bins) // the last bin has its upper edge, as a fraction of 1 needs
    series->counts[bin < histogram->n_bins ? (int)bin : histogram->n_bins - 1]++;
  else
    series->outside++;
}

// One pass over a table serves all its histograms.
static void visit_table(Histograms *all, StoredRun run, int position, const Layout *layout,
                        bool sampling) {
  RfPool *pool = rf_pool_new(all->pool);
  Histogram **served = NEW(pool, Histogram *, all->count);
  RfNames values = {0};
  const char *events = rf_text(pool,
                               "(SELECT event FROM events WHERE run = %lld AND status = 'done'"
                               " ORDER BY event LIMIT %d)",
                               (long long)run.run, all->n_events);
  const int64_t n_events = db_integer(run.db, "SELECT count(*) FROM %s", events);
  for (int i = 0; i < all->count; i++) {
    Histogram *histogram = &all->items[i];
    if (!applies(pool, histogram, layout, run.db)) continue;
    histogram->column = layout->fields[find_field(layout, histogram->name)].column;
    if (!sampling)
      *APPEND(all->pool, histogram->series, histogram->n_series) =
          (Series){.run = position, .node = layout->node, .events = n_events};
    served[values.count] = histogram;
    rf_add_name(pool, &values,
                rf_text(pool, "iif(%s, %s, NULL)",
                        *histogram->selection ? histogram->selection : "1",
                        db_quoted_names(pool, (RfNames){1, &histogram->name})));
  }
  sqlite3_stmt *rows =
      values.count == 0
          ? NULL
          : db_prepare(
                pool, run.db,
                "SELECT %s FROM \"%w\" WHERE run = %lld AND node = %Q AND event IN %s LIMIT %d",
                rf_join_names(pool, values, ", "), layout->table, run.run, layout->node, events,
                sampling ? SAMPLED_ROWS : -1);
  while (rows && db_step(rows))
    for (int i = 0; i < values.count; i++) {
      if (sqlite3_column_type(rows, i) == SQLITE_NULL) continue;
      const double value = sqlite3_column_double(rows, i);
      (sampling ? sample : count)(all, served[i], served[i]->logarithmic ? log10(value) : value);
    }
  rf_pool_free(pool);
}

static void visit_runs(Histograms *all, const StoredRun *runs, int n_runs, bool sampling) {
  for (int position = 0; position < n_runs; position++) {
    int n_layouts;
    const Layout *layouts =
        load_layouts(all->pool, runs[position].db, runs[position].run, &n_layouts);
    for (int i = 0; i < n_layouts; i++)
      visit_table(all, runs[position], position, &layouts[i], sampling);
  }
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The least of 1, 2, 2.5 and 5 times a power of ten that is at least `width`.
static double round_width(double width) {
  const double power = pow(10, floor(log10(width))), digit = width / power;
  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 2.5 ? 2.5 : digit <= 5 ? 5 : 10);
}

static bool has_whole_bins(const Histogram *histogram) {
  return !rf_is_real(histogram->column.type) && !histogram->logarithmic;
}

// Whole numbers lie in the middles of bins. A tail that is short is kept, as an angle's are.
static void choose_bins(Histogram *histogram) {
  const double *values = histogram->sampled;
  const int n = histogram->n_sampled, n_tail = (int)(TAIL * n);
  if (n) qsort(histogram->sampled, (size_t)n, sizeof *values, by_value);
  double low = n ? values[n_tail] : 0, high = n ? values[n - 1 - n_tail] : 1;
  const double slack = has_whole_bins(histogram) ? fmax(3, 0.2 * (high - low)) : 0.2 * (high - low);
  if (n && low - values[0] <= slack) low = values[0];
  if (n && values[n - 1] - high <= slack) high = values[n - 1];
  if (has_whole_bins(histogram)) {
    histogram->width = ceil((high - low + 1) / N_BINS);
    histogram->low = low - 0.5;
  } else if (n && high > low && low == values[0] && high == values[n - 1]) {
    // Round edges would leave the outer bins half empty. The margin is for values not sampled.
    const double margin = TAIL / 4 * (high - low);
    histogram->width = (high - low + 2 * margin) / N_BINS;
    histogram->low = low - margin;
  } else {
    histogram->width = round_width((high > low ? high - low : fmax(1, fabs(low))) / (N_BINS + 10));
    histogram->low = floor(low / histogram->width) * histogram->width;
  }
  histogram->n_bins =
      (int)fmin(MOST_BINS, fmax(1, ceil((high - histogram->low) / histogram->width)));
}

static void add_series(Json *json, const Series *series, int n_bins) {
  json_open(json, NULL, '{');
  json_text(json, "node", series->node);
  json_integer(json, "run", series->run);
  json_integer(json, "events", series->events);
  json_integer(json, "outside", series->outside);
  json_open(json, "counts", '[');
  for (int bin = 0; bin < n_bins; bin++) json_integer(json, NULL, series->counts[bin]);
  json_close(json, ']');
  json_close(json, '}');
}

static void add_histogram(Json *json, const Histogram *histogram) {
  json->new_line = true;
  json_open(json, NULL, '{');
  json_text(json, "table", histogram->table);
  json_text(json, "name", histogram->name);
  json_text(json, "selection", histogram->selection);
  json_text(json, "unit", histogram->column.unit);
  json_text(json, "meaning", histogram->column.meaning);
  json_integer(json, "logarithmic", histogram->logarithmic);
  json_integer(json, "whole", has_whole_bins(histogram));
  json_integer(json, "shown", histogram->shown);
  json_open(json, "edges", '[');
  for (int bin = 0; bin <= histogram->n_bins; bin++) {
    const double edge = histogram->low + bin * histogram->width;
    json_literal(json, NULL, "%.9g", histogram->logarithmic ? pow(10, edge) : edge);
  }
  json_close(json, ']');
  json_open(json, "series", '[');
  for (int i = 0; i < histogram->n_series; i++)
    add_series(json, &histogram->series[i], histogram->n_bins);
  json_close(json, ']');
  json_close(json, '}');
}

void add_histograms(RfPool *pool, Json *json, const char *sql, const StoredRun *runs, int n_runs,
                    int n_events) {
  Histograms all = {.pool = pool, .n_events = n_events};
  for (int i = 0; i < n_runs; i++) list_histograms(&all, sql, runs[i]);
  visit_runs(&all, runs, n_runs, true);
  for (int i = 0; i < all.count; i++) choose_bins(&all.items[i]);
  visit_runs(&all, runs, n_runs, false);
  json_open(json, "histograms", '[');
  for (int i = 0; i < all.count; i++)
    if (all.items[i].n_series) add_histogram(json, &all.items[i]);
  json_close(json, ']');
}
