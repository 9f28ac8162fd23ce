// A column is an SQL expression. Names of nodes, tables and metrics are plain words and need no
// quoting; those of parameters may hold a user's keys.
#include "engine/tools/search/tables.h"

#include "engine/store/counts.h"

static const char *metric_title(RfPool *pool, const Graph *graph, const char *node,
                                const char *name) {
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *other = graph->nodes[n];
    for (int m = 0; m < other->n_metrics && !rf_same_text(other->name, node); m++)
      if (rf_same_text(other->metrics[m].name, name)) return rf_text(pool, "%s.%s", node, name);
  }
  return name;
}

static const char *metric_of(RfPool *pool, const char *run, const char *node, const char *name) {
  return rf_text(pool,
                 "(SELECT round(value, 4) FROM metrics"
                 " WHERE run = %s.run AND node = '%s' AND name = '%s')",
                 run, node, name);
}

typedef struct {
  RfPool *pool;
  sqlite3 *db;
  const Graph *graph;
  long long scan;
  const char *runs; // a query for those of the scan
  RfNames columns;
} ScanTable;

static void add_column(ScanTable *table, const char *expression, const char *title) {
  rf_add_name(table->pool, &table->columns,
              rf_text(table->pool, "%s AS %s", expression,
                      db_quoted_names(table->pool, (RfNames){1, &title})));
}

static void add_parameters(ScanTable *table) {
  sqlite3_stmt *parameters =
      db_prepare(table->pool, table->db,
                 "SELECT DISTINCT parameter, quote(parameter) FROM scan_points WHERE scan = %lld",
                 table->scan);
  while (db_step(parameters))
    add_column(table,
               rf_text(table->pool,
                       "(SELECT value FROM scan_points WHERE run = point.run AND parameter = %s)",
                       db_column(parameters, 1)),
               db_column(parameters, 0));
}

static void add_count(ScanTable *table, const Node *node, const char *count, const char *title,
                      bool only_if_changed) {
  const char *sum =
      rf_text(table->pool, "(SELECT sum(value) FROM %s WHERE node = '%s' AND name = '%s')",
              count_summands(table->pool, "point.run"), node->name, count);
  if (!only_if_changed ||
      db_integer(table->db, "SELECT count(DISTINCT %s) FROM (%s) AS point", sum, table->runs) > 1)
    add_column(table, sum, title);
}

static void add_stored_rows(ScanTable *table, bool only_if_changed) {
  const Graph *graph = table->graph;
  for (int s = 0; s < graph->n_stored; s++) {
    const Product *product = graph->stored[s].product;
    const Node *counting = counting_node(product);
    if (!counting || !graph->stored[s].n_entries || is_filter(counting)) continue;
    const char *title = product->type->name;
    for (int other = 0; other < graph->n_stored; other++)
      if (other != s && rf_same_text(graph->stored[other].product->type->name, product->type->name))
        title = rf_text(table->pool, "%s.%s", product->node->name, product->type->name);
    add_count(table, counting, "rows", title, only_if_changed);
  }
}

// Those that the points changed, or all if they changed none.
static void add_counts(ScanTable *table) {
  const int before = table->columns.count;
  add_stored_rows(table, true);
  for (int n = 0; n < table->graph->n_nodes; n++) {
    const Node *node = table->graph->nodes[n];
    if (is_filter(node))
      add_count(table, node, "accepted", rf_text(table->pool, "%s.accepted", node->name), true);
  }
  if (table->columns.count == before) add_stored_rows(table, false);
}

static void add_metric(ScanTable *table, const char *node, const char *name) {
  add_column(table, metric_of(table->pool, "point", node, name),
             metric_title(table->pool, table->graph, node, name));
}

// The two leading metrics of each node whose figures changed; then others that did, if they fit.
static void add_metrics(ScanTable *table) {
  sqlite3_stmt *metrics = db_prepare(
      table->pool, table->db,
      "WITH figures AS ("
      "  SELECT node, name, min(position) AS position, min(value) IS NOT max(value) AS changed"
      "  FROM metrics WHERE run IN (%s) GROUP BY node, name),"
      " ranked AS ("
      "  SELECT *, max(changed) OVER (PARTITION BY node) AS node_changed,"
      "    row_number() OVER (PARTITION BY node ORDER BY position) <= 2 AS leading"
      "  FROM figures)"
      " SELECT node, name FROM ranked"
      " WHERE node_changed = (SELECT max(changed) FROM figures) AND (leading OR changed)"
      " ORDER BY leading DESC, position LIMIT 4",
      table->runs);
  while (db_step(metrics)) add_metric(table, db_column(metrics, 0), db_column(metrics, 1));
}

void tabulate_scan(RfPool *pool, RfResult *result, const Series *series, const Goals *shown) {
  ScanTable table = {.pool = pool,
                     .db = run_writer_database(series->writer),
                     .graph = series->session->graph,
                     .scan = series->first_run};
  table.runs = rf_text(pool, "SELECT DISTINCT run FROM scan_points WHERE scan = %lld", table.scan);
  add_column(&table, "run", "run");
  add_parameters(&table);
  add_counts(&table);
  if (shown->n_objectives == 0) add_metrics(&table);
  for (int i = 0; i < shown->n_objectives; i++)
    add_metric(&table, shown->objectives[i].node, shown->objectives[i].name);
  result_copy(result, "points",
              db_prepare(pool, table.db, "SELECT %s FROM (%s) AS point ORDER BY run",
                         rf_join_names(pool, table.columns, ", "), table.runs));
}

void tabulate_front(RfPool *pool, RfResult *result, const Series *series, const Goals *goals) {
  static const char *const samples[] = {"train", "test"};
  RfNames columns = {0};
  for (int s = 0; s < COUNT_OF(samples); s++)
    for (int o = 0; o < goals->n_objectives; o++) {
      const char *node = goals->objectives[o].node, *name = goals->objectives[o].name;
      rf_add_name(pool, &columns,
                  rf_text(pool, "%s AS \"%s %s\"", metric_of(pool, samples[s], node, name),
                          metric_title(pool, series->session->graph, node, name), samples[s]));
    }
  sqlite3_stmt *front = db_prepare(
      pool, run_writer_database(series->writer),
      "SELECT point, %s, test.run AS \"test run\","
      "  iif(test.chosen, 'chosen', iif(point = 0, 'start', '')) AS role"
      " FROM tune_points AS train JOIN tune_points AS test USING (tune, point)"
      " WHERE tune = %lld AND train.sample = 'train' AND test.sample = 'test' ORDER BY 2",
      rf_join_names(pool, columns, ", "), (long long)series->first_run);
  result_copy(result, "front", front);
}
