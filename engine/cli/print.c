#include "engine/cli/print.h"

#include <math.h>
#include <string.h>

#include "engine/cli/facts.h"
#include "engine/cli/grid.h"

void print_message(void *user, RfLevel level, const char *message) {
  (void)user;
  fprintf(stderr, "recoflow: %s%s\n", level == RF_WARNING ? "warning: " : "", message);
}

// "1 event", "2,000 events"
static const char *plural(RfPool *pool, long long count, const char *noun) {
  return rf_text(pool, "%s %s%s", rf_count_text(pool, count), noun, count == 1 ? "" : "s");
}

// "NVIDIA H100, cuda back end, 8 streams"
static const char *machine_text(RfPool *pool, RfResult *result) {
  const RfCursor *machine = first_row(result, "machine");
  const char *backend = text_of(machine, "backend");
  const long long n_lanes = integer_of(machine, "lanes");
  return rf_text(pool, "%s, %s back end, %lld %s%s", text_of(machine, "device"), backend, n_lanes,
                 rf_same_text(backend, "cuda") ? "stream" : "thread", n_lanes == 1 ? "" : "s");
}

static const char *rate_text(RfPool *pool, double rate) {
  if (isnan(rate)) rate = 0;
  return rate < 100 ? rf_text(pool, "%.3g", rate) : rf_count_text(pool, llround(rate));
}

// Of a column of text, as wide as its longest.
static int width_of(RfResult *result, const char *table, const char *column, int least) {
  for (RfCursor *rows = rf_result_find(result, table); next_row(rows);)
    if ((int)strlen(text_of(rows, column)) > least) least = (int)strlen(text_of(rows, column));
  return least;
}

static void print_found(RfPool *pool, RfResult *result) {
  const int node = width_of(result, "metrics", "node", width_of(result, "found", "node", 16));
  const int name = width_of(result, "metrics", "name", 25);
  RfCursor *found = rf_result_find(result, "found");
  for (bool first = true; next_row(found); first = false)
    printf("%s  %-*s %14s %s\n", first ? "\nFound\n" : "", node, text_of(found, "node"),
           rf_count_text(pool, integer_of(found, "count")), text_of(found, "what"));
  RfCursor *metrics = rf_result_find(result, "metrics");
  for (bool first = true; next_row(metrics); first = false)
    printf("%s  %-*s %-*s %.4f +- %.4f of %s\n", first ? "\nAgainst truth\n" : "", node,
           text_of(metrics, "node"), name, text_of(metrics, "name"), real_of(metrics, "value"),
           real_of(metrics, "error"), rf_count_text(pool, integer_of(metrics, "denominator")));
  const int observable = width_of(result, "observed", "name", name);
  RfCursor *observed = rf_result_find(result, "observed");
  for (bool first = true; next_row(observed); first = false)
    printf("%s  %-*s %-*s %.6g +- %.2g%s%s of %s\n", first ? "\nObserved\n" : "", node,
           text_of(observed, "node"), observable, text_of(observed, "name"),
           real_of(observed, "value"), real_of(observed, "error"),
           *text_of(observed, "unit") ? " " : "", text_of(observed, "unit"),
           rf_count_text(pool, integer_of(observed, "denominator")));
}

static void print_speed(RfPool *pool, RfResult *result, const RfCursor *run) {
  printf("\nRate     %s events/s from input to database (%.3g s)\n",
         rate_text(pool, real_of(run, "rate")), real_of(run, "wall_s"));
  RfNames slowest = {0};
  for (RfCursor *node = rf_result_find(result, "slowest"); next_row(node);)
    rf_add_name(pool, &slowest,
                rf_text(pool, "%s %.0f%%", text_of(node, "node"), 100 * real_of(node, "share")));
  if (slowest.count) printf("Slowest  %s\n", rf_join_names(pool, slowest, ", "));
  if (text_of(run, "limit")) printf("Limit    %s\n", text_of(run, "limit"));
}

void print_run(RfPool *pool, RfResult *result) {
  const RfCursor *run = first_row(result, "run");
  if (!run) return;
  const char *database = text_of(run, "database");
  const long long number = integer_of(run, "run"), n_resumed = integer_of(run, "resumed_after");
  if (integer_of(run, "was_finished")) {
    printf("Run %lld in %s is already finished\n", number, database);
    return;
  }
  printf("Run %lld: %s on %s%s\n         %s\n", number,
         rf_printable(pool, text_of(run, "pipeline")),
         plural(pool, integer_of(run, "events"),
                integer_of(run, "simulated") ? "simulated event" : "event"),
         n_resumed ? rf_text(pool, " (resumed after %lld)", n_resumed) : "",
         machine_text(pool, result));
  print_found(pool, result);
  print_speed(pool, result, run);
  printf("Results  %s, output hash %s\n", database, text_of(run, "output_hash"));
  printf("Try      recoflow query %s \"%s\"\n", rf_shell_word(pool, database),
         text_of(run, "query"));
}

void print_rerun(RfPool *pool, RfResult *result) {
  print_run(pool, result);
  const RfCursor *original = first_row(result, "original"), *run = first_row(result, "run");
  if (!original) return;
  const char *name = text_of(original, "run");
  if (!text_of(original, "output_hash"))
    printf("\n%s did not finish, so it has no output hash to compare\n", name);
  else if (integer_of(original, "same"))
    printf("\nThe output hash is the same as that of %s\n", name);
  else
    printf("\nThe output hash differs from that of %s; see\n  recoflow diff %s %s:%lld\n", name,
           rf_shell_word(pool, name), rf_shell_word(pool, text_of(run, "database")),
           integer_of(run, "run"));
}

static double figure(RfResult *result, const char *name) {
  for (RfCursor *row = rf_result_find(result, "figures"); next_row(row);)
    if (rf_same_text(text_of(row, "name"), name)) return real_of(row, "value");
  return NAN;
}

static void print_steps(RfResult *result) {
  double all = 0;
  puts("\nOne batch at a time, in microseconds for each event");
  for (RfCursor *step = rf_result_find(result, "steps"); next_row(step);) {
    printf("  %-16s %10.2f %4.0f%%\n", text_of(step, "step"), real_of(step, "us_per_event"),
           100 * real_of(step, "share"));
    all += real_of(step, "us_per_event");
  }
  printf("  %-16s %10.2f (%.2f by the host's clock)\n", "all", all, figure(result, "time"));
}

void print_bench(RfPool *pool, RfResult *result) {
  print_run(pool, result); // which it has only if that run went wrong
  const RfCursor *bench = first_row(result, "bench");
  if (!bench) return;
  printf("Bench %lld: %s on %s %sevents, in batches of %.0f\n           %s\n",
         integer_of(bench, "run"), text_of(bench, "pipeline"),
         rf_count_text(pool, integer_of(bench, "events")),
         integer_of(bench, "simulated") ? "simulated " : "", figure(result, "batch"),
         machine_text(pool, result));
  printf("Rate       %s events/s (windows from %s to %s)\n",
         rate_text(pool, figure(result, "rate")), rate_text(pool, real_of(bench, "lowest_rate")),
         rate_text(pool, real_of(bench, "highest_rate")));
  printf("Memory     %s for each event in flight; %s reserved in all\n",
         rf_size_text(pool, figure(result, "memory_per_event")),
         rf_size_text(pool, figure(result, "memory_reserved")));
  printf("Copies     %s in and %s out for each event\n",
         rf_size_text(pool, figure(result, "input_per_event")),
         rf_size_text(pool, figure(result, "output_per_event")));
  printf("One event  %.3f ms alone (median)\n", figure(result, "latency"));
  printf("Output     hash %s, the same when timed\n", text_of(bench, "output_hash"));
  print_steps(result);
}

void print_verify(RfPool *pool, RfResult *result) {
  const RfCursor *facts = first_row(result, "verify");
  if (!facts) return;
  printf("%s: the same bits on %s and %s\n", text_of(facts, "pipeline"), text_of(facts, "gpu"),
         text_of(facts, "cpu"));
  printf(
      "%s events, %s values of %lld nodes, with counts, cutflows and metrics; batches of %lld%s\n",
      rf_count_text(pool, integer_of(facts, "events")),
      rf_count_text(pool, integer_of(facts, "values")), integer_of(facts, "nodes"),
      integer_of(facts, "batch"), integer_of(facts, "small_batches") ? ", 3 and 1" : "");
}

void print_scan(RfPool *pool, RfResult *result) {
  const RfCursor *scan = first_row(result, "scan");
  if (!scan) return;
  print_rows(pool, rf_result_find(result, "points"), PRINT_TABLE);
  printf("\n%s on %s in %.3g s; %s\nResults  %s, scan %lld in scan_points\n",
         plural(pool, integer_of(scan, "points"), "point"),
         plural(pool, integer_of(scan, "events"), "event"), real_of(scan, "wall_s"),
         machine_text(pool, result), text_of(scan, "database"), integer_of(scan, "scan"));
}

void print_tune(RfPool *pool, RfResult *result) {
  const RfCursor *tune = first_row(result, "tune");
  if (!tune) return;
  print_marked(pool, rf_result_find(result, "front"), "role");
  printf("\nTried %lld points on events %s, and scored the front on events %s\n",
         integer_of(tune, "points"), text_of(tune, "train"), text_of(tune, "test"));
  printf("Chose    point %lld, written to %s\nResults  %s, tune %lld in tune_points\n",
         integer_of(tune, "chosen"), text_of(tune, "written"), text_of(tune, "database"),
         integer_of(tune, "tune"));
}

// Names, each with its description.
static void print_names(RfPool *pool, RfCursor *rows, int name_width) {
  Grid grid = grid_new(pool, 2, 0);
  grid.widths[0] = name_width;
  RfNames cells = {0};
  while (next_row(rows))
    for (int column = 0; column < 2; column++)
      grid_add(pool, &grid, &cells, rf_text(pool, "%s", rf_cursor_text(rows, column, NULL)));
  grid_print(pool, &grid, cells);
}

void print_list(RfPool *pool, RfResult *result) { print_names(pool, rf_result_at(result, 0), 20); }

void print_query(RfPool *pool, RfResult *result, PrintFormat format) {
  print_names(pool, rf_result_find(result, "queries"), 21);
  RfCursor *rows = rf_result_find(result, "rows");
  for (int i = 0; rows; rows = rf_result_at(result, ++i)) {
    if (i && format == PRINT_TABLE) putchar('\n');
    print_rows(pool, rows, format);
  }
}

static void print_verdict(RfPool *pool, RfResult *result) {
  const RfCursor *verdict = first_row(result, "verdict");
  if (!verdict) return;
  putchar('\n');
  for (RfCursor *events = rf_result_find(result, "events"); next_row(events);)
    printf("Events %s: %lld, first event %lld.\n", text_of(events, "which"),
           integer_of(events, "count"), integer_of(events, "first_event"));
  const char *first = text_of(verdict, "first_difference");
  if (first) printf("First difference: %s.\n", rf_printable(pool, first));
  if (integer_of(verdict, "lacks_node_hashes"))
    puts("Only counts and stored tables were compared; run both with --hash-nodes to see every "
         "node.");
  if (isnan(real_of(verdict, "equal")))
    puts("Neither run stored its events, so the outputs cannot be compared.");
  else
    puts(integer_of(verdict, "equal") ? "The outputs are equal." : "The outputs differ.");
}

void print_diff(RfPool *pool, RfResult *result) {
  static const struct {
    const char *table, *title;
  } sections[] = {{"inputs", "Inputs"},
                  {"code", "Code"},
                  {"graph", "Graph"},
                  {"cuts", "Cuts"},
                  {"columns", "Stored columns"},
                  {"counts", "Counts"},
                  {"rejected", "Candidates rejected by each cut"},
                  {"metrics", "Metrics"},
                  {"times", "Time per event (ms)"},
                  {"objects", "Objects, from a to b"}};
  print_marked(pool, rf_result_find(result, "runs"), "side");
  for (int i = 0; i < COUNT_OF(sections); i++)
    print_section(pool, rf_result_find(result, sections[i].table), sections[i].title);
  print_verdict(pool, result);
}

void print_files(RfPool *pool, RfResult *result) {
  (void)pool;
  for (RfCursor *file = rf_result_find(result, "files"); next_row(file);)
    puts(text_of(file, "path"));
}

void print_trace(RfPool *pool, RfResult *result) {
  const RfCursor *file = first_row(result, "files");
  if (file)
    print_message(NULL, RF_NOTE,
                  rf_text(pool, "wrote %s; open it at ui.perfetto.dev", text_of(file, "path")));
}

void print_export(RfPool *pool, RfResult *result) {
  print_files(pool, result);
  const RfCursor *copy = first_row(result, "copy"), *simulation = first_row(result, "simulation");
  if (copy) printf("%s:%lld\n", text_of(copy, "database"), integer_of(copy, "run"));
  if (simulation)
    printf("recoflow run %s %s\n", text_of(simulation, "pipeline"), text_of(simulation, "options"));
}

void print_merge(RfPool *pool, RfResult *result) {
  const RfCursor *merged = first_row(result, "merge");
  if (merged)
    printf("Merged %lld shards into %s:%lld: %s events, output hash %s\n",
           integer_of(merged, "shards"), text_of(merged, "database"), integer_of(merged, "run"),
           rf_count_text(pool, integer_of(merged, "events")), text_of(merged, "output_hash"));
}
