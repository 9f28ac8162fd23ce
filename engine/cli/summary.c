#include "engine/cli/summary.h"
#include "engine/base/log.h"

#include "engine/base/system.h"
#include "engine/store/print.h"

const char *machine_text(RfPool *pool, const Machine *machine) {
  return rf_text(pool, "%s, %s back end, %d %s%s", machine->backend.device, machine->backend.name,
                 machine->n_lanes, machine->backend.target == TARGET_CUDA ? "stream" : "thread",
                 machine->n_lanes == 1 ? "" : "s");
}

const char *rate_text(RfPool *pool, double rate) {
  return rate < 100 ? rf_text(pool, "%.3g", rate) : rf_count_text(pool, llround(rate));
}

const char *plural(RfPool *pool, int64_t count, const char *noun) {
  return rf_text(pool, "%s %s%s", rf_count_text(pool, count), noun, count == 1 ? "" : "s");
}

static void print_found(RfPool *pool, const Recording *recording, long long run) {
  sqlite3_stmt *found =
      db_prepare(pool, run_writer_database(recording->writer),
                 "SELECT node, total, accepted FROM nodes JOIN ("
                 "  SELECT node, sum(value) FILTER (WHERE name = 'rows') AS total,"
                 "    sum(value) FILTER (WHERE name = 'accepted') AS accepted"
                 "  FROM counts WHERE run = %lld GROUP BY node) USING (node)"
                 " WHERE run = %lld ORDER BY position",
                 run, run);
  for (bool first = true; db_step(found); first = false) {
    if (first) puts("\nFound");
    const Node *node = find_node(recording->graph, db_column(found, 0));
    if (!node || !node->n_products || node->module->diagnostic) continue;
    const bool filter = is_filter(node);
    printf("  %-16s %14s %s\n", node->name,
           rf_count_text(pool, sqlite3_column_int64(found, filter ? 2 : 1)),
           filter ? "accepted events" : node->products->type->name);
  }
}

static void print_metrics(RfPool *pool, sqlite3 *db, long long run) {
  sqlite3_stmt *metrics =
      db_prepare(pool, db,
                 "SELECT node, name, value, error, denominator FROM metrics WHERE run = %lld"
                 " AND kind = 'ratio' AND denominator > 0 ORDER BY position",
                 run);
  for (bool first = true; db_step(metrics); first = false)
    printf("%s  %-16s %-25s %.4f +- %.4f of %s\n", first ? "\nAgainst truth\n" : "",
           db_column(metrics, 0), db_column(metrics, 1), sqlite3_column_double(metrics, 2),
           sqlite3_column_double(metrics, 3),
           rf_count_text(pool, sqlite3_column_int64(metrics, 4)));
}

static void print_speed(RfPool *pool, const Recording *recording, const RunOutcome *outcome) {
  const RfNames slowest = db_names(
      pool, run_writer_database(recording->writer),
      "SELECT printf('%%s %%.0f%%%%', node, 100 * sum(duration_ms) / sum(sum(duration_ms)) OVER ())"
      " FROM timings WHERE run = %lld AND node IN (SELECT node FROM nodes WHERE run = %lld)"
      " GROUP BY node ORDER BY sum(duration_ms) DESC LIMIT 3",
      (long long)outcome->run, (long long)outcome->run);
  printf("\nRate     %s events/s from input to database (%.3g s)\n",
         rate_text(pool, (double)outcome->n_events / outcome->wall_s), outcome->wall_s);
  if (slowest.count) printf("Slowest  %s\n", rf_join_names(pool, slowest, ", "));
  if (outcome->wall_s < 1) return;
  const RunOptions *options = recording->options;
  if (outcome->write_share > 0.7)
    printf("Limit    writing the database, %.0f%% of the time; %s\n", 100 * outcome->write_share,
           options->storage == STORAGE_ROWS
               ? "use --storage packed"
               : "store fewer tables or columns, or use a faster disk");
  else if (outcome->read_share > 0.5)
    printf("Limit    %s, %.0f%% of the work; %s\n",
           options->events.simulate ? "simulating" : "reading", 100 * outcome->read_share,
           options->events.simulate ? "save the events once with `recoflow export`"
                                    : "use uncompressed npz on a local disk, and more --streams");
}

static int64_t print_failures(RfPool *pool, sqlite3 *db, long long run) {
  const int64_t n_failed = db_integer(db, "SELECT failed_events FROM runs WHERE run = %lld", run);
  if (n_failed)
    notice("%s failed; the first is %s", plural(pool, n_failed, "event"),
           db_text(pool, db,
                   "SELECT 'event ' || event || ': ' || message FROM events"
                   " WHERE run = %lld AND status = 'failed' ORDER BY event",
                   run));
  return n_failed;
}

static const char *query_to_try(RfPool *pool, const Recording *recording, long long run) {
  const Graph *graph = recording->graph;
  const Value *entries = as_list(pool, member(graph->pipeline, "store"));
  const Value *first = count_of(entries) ? entries->members[0].value : NULL;
  const char *table = "counts";
  for (int s = 0; s < graph->n_stored && recording->options->storage != STORAGE_NONE; s++)
    if (first && graph->stored[s].entry == first) table = graph->stored[s].product->type->name;
  return rf_text(pool, "\"select * from %s where run = %lld limit 5\"", table, run);
}

RfStatus print_summary(RfPool *pool, const Recording *recording, const RunOutcome *outcome) {
  RfPool *scratch = rf_pool_new(pool);
  sqlite3 *db = run_writer_database(recording->writer);
  const RunOptions *options = recording->options;
  const long long run = outcome->run;
  if (outcome->was_finished) {
    printf("Run %lld in %s is already finished\n", run, options->output);
  } else {
    printf("Run %lld: %s on %s%s\n         %s\n", run, printable(scratch, options->pipeline),
           plural(scratch, outcome->n_events + outcome->n_resumed,
                  options->events.simulate ? "simulated event" : "event"),
           outcome->n_resumed
               ? rf_text(scratch, " (resumed after %lld)", (long long)outcome->n_resumed)
               : "",
           machine_text(scratch, recording->session->machine));
    print_found(scratch, recording, run);
    print_metrics(scratch, db, run);
    print_speed(scratch, recording, outcome);
    printf("Results  %s, output hash %s\n", options->output, outcome->output_hash);
    printf("Try      recoflow query %s %s\n", rf_shell_word(scratch, options->output),
           query_to_try(scratch, recording, run));
  }
  finish_output(stdout, NULL);
  const int64_t n_failed = print_failures(scratch, db, run);
  rf_pool_free(scratch);
  if (outcome->status != RF_FAILED) return n_failed ? RF_FAILED_EVENTS : RF_OK;
  notice("interrupted; the same command with --resume finishes the run");
  return RF_FAILED;
}
