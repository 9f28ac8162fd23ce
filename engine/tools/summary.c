#include "engine/tools/summary.h"

#include "engine/base/log.h"
#include "engine/store/counts.h"

void describe_machine(RfResult *result, const Machine *machine) {
  ADD_FACTS(result, "machine", {"device", SQL_TEXT(machine->backend.device)},
            {"backend", SQL_TEXT(machine->backend.name)}, {"lanes", SQL_INT(machine->n_lanes)});
}

static void add_found(RfPool *pool, RfResult *result, const Recording *recording, long long run) {
  sqlite3_stmt *sums = db_prepare(pool, run_writer_database(recording->writer),
                                  "SELECT node, total, accepted FROM nodes JOIN ("
                                  "  SELECT node, sum(value) FILTER (WHERE name = 'rows') AS total,"
                                  "    sum(value) FILTER (WHERE name = 'accepted') AS accepted"
                                  "  FROM %s GROUP BY node) USING (node)"
                                  " WHERE run = %lld ORDER BY position",
                                  count_summands(pool, rf_text(pool, "%lld", run)), run);
  const RfCursor *found = result_table(result, "found", "node count what");
  while (db_step(sums)) {
    const Node *node = find_node(recording->graph, db_column(sums, 0));
    if (!node || !node->n_products || node->module->diagnostic) continue;
    const bool filter = is_filter(node);
    ADD_ROW(found, SQL_TEXT(node->name), SQL_INT(sqlite3_column_int64(sums, filter ? 2 : 1)),
            SQL_TEXT(filter ? "accepted events" : node->products->type->name));
  }
}

// Of the many figures against truth only the ratios are shown.
static void add_metrics(RfPool *pool, RfResult *result, const Recording *recording, long long run) {
  RfNames judges = {0};
  for (int n = 0; n < recording->graph->n_nodes; n++)
    if (recording->graph->nodes[n]->module->diagnostic)
      rf_add_name(pool, &judges, rf_text(pool, "'%s'", recording->graph->nodes[n]->name));
  static const char *const tables[][2] = {{"metrics", "kind = 'ratio' AND node IN"},
                                          {"observed", "node NOT IN"}};
  for (int i = 0; i < COUNT_OF(tables); i++)
    result_copy(result, tables[i][0],
                db_prepare(pool, run_writer_database(recording->writer),
                           "SELECT node, name, value, error, denominator, unit FROM metrics"
                           " WHERE run = %lld AND denominator > 0 AND %s (%s) ORDER BY position",
                           run, tables[i][1], rf_join_names(pool, judges, ", ")));
}

// What held the rate down and what would help, or NULL.
static const char *limit_of(RfPool *pool, const RunOptions *options, const RunOutcome *outcome) {
  const double least_wall_s = 1, most_writing = 0.7, most_reading = 0.5;
  if (outcome->wall_s < least_wall_s) return NULL;
  if (outcome->write_share > most_writing)
    return rf_text(pool, "writing the database, %.0f%% of the time; %s", 100 * outcome->write_share,
                   options->storage == STORAGE_ROWS || options->storage == STORAGE_PACKED
                       ? "use --storage columns"
                       : "store fewer tables or columns, or use a faster disk");
  if (outcome->read_share > most_reading)
    return rf_text(pool, "%s, %.0f%% of the work; %s",
                   options->events.simulate ? "simulating" : "reading", 100 * outcome->read_share,
                   options->events.simulate
                       ? "save the events once with `recoflow export`"
                       : "use uncompressed npz on a local disk, and more cores");
  return NULL;
}

static const char *query_to_try(RfPool *pool, const Recording *recording, long long run) {
  const Graph *graph = recording->graph;
  const Value *entries = as_list(pool, member(graph->pipeline, "store"));
  const Value *first = count_of(entries) ? entries->members[0].value : NULL;
  const char *table = "counts";
  for (int s = 0; s < graph->n_stored && recording->options->storage != STORAGE_NONE; s++)
    if (graph->stored[s].n_entries && graph->stored[s].entries[0].yaml == first)
      table = graph->stored[s].product->type->name;
  return rf_text(pool, "select * from %s where run = %lld limit 5", table, run);
}

static void conclude(RfPool *pool, RfResult *result, sqlite3 *db, const RunOutcome *outcome,
                     int64_t n_failed) {
  if (n_failed)
    result_conclude(result, RF_FAILED_EVENTS, "%s event%s failed; the first is %s",
                    rf_count_text(pool, n_failed), n_failed == 1 ? "" : "s",
                    db_text(pool, db,
                            "SELECT 'event ' || event || ': ' || message FROM events"
                            " WHERE run = %lld AND status = 'failed' ORDER BY event",
                            (long long)outcome->run));
  if (outcome->status != RF_FAILED) return;
  if (n_failed) notice("%s", result->message);
  result_conclude(result, RF_FAILED,
                  "interrupted; the same command with --resume finishes the run");
}

void summarize_run(RfResult *result, const Recording *recording, const RunOutcome *outcome) {
  RfPool *pool = rf_pool_new(recording->session->pool);
  sqlite3 *db = run_writer_database(recording->writer);
  const RunOptions *options = recording->options;
  const long long run = outcome->run;
  describe_machine(result, recording->session->machine);
  add_found(pool, result, recording, run);
  add_metrics(pool, result, recording, run);
  result_copy(
      result, "slowest",
      db_prepare(
          pool, db,
          "SELECT node, sum(duration_ms) / sum(sum(duration_ms)) OVER () AS share"
          " FROM timings WHERE run = %lld AND node IN (SELECT node FROM nodes WHERE run = %lld)"
          " GROUP BY node ORDER BY sum(duration_ms) DESC LIMIT 3",
          run, run));
  const int64_t n_failed = run_integer(db, run, "failed_events");
  const char *hash = run_text(pool, db, run, "output_hash");
  const char *limit = limit_of(pool, options, outcome), *query = query_to_try(pool, recording, run);
  ADD_FACTS(result, "run", {"run", SQL_INT(run)}, {"pipeline", SQL_TEXT(options->pipeline)},
            {"database", SQL_TEXT(options->output)}, {"output_hash", SQL_TEXT(hash)},
            {"events", SQL_INT(outcome->n_events + outcome->n_resumed)},
            {"failed_events", SQL_INT(n_failed)}, {"resumed_after", SQL_INT(outcome->n_resumed)},
            {"was_finished", SQL_INT(outcome->was_finished)},
            {"simulated", SQL_INT(options->events.simulate != 0)},
            {"wall_s", SQL_REAL(outcome->wall_s)},
            {"rate", SQL_REAL((double)outcome->n_events / outcome->wall_s)},
            {"limit", SQL_TEXT(limit)}, {"query", SQL_TEXT(query)});
  conclude(pool, result, db, outcome, n_failed);
  rf_pool_free(pool);
}
