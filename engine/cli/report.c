// `recoflow report`: one HTML file for a run, or for a comparison of runs.
#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/cli/command.h"
#include "engine/tools/report/page.h"

static char *output_option, *event_option;
static int events_option = 1000, no_rerun_option;

static const struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output_option, 0, "the file (default report.html)", "FILE"},
    {"event", 0, POPT_ARG_STRING, &event_option, 0,
     "the event to display (default: the first that is not empty)", "NUMBER"},
    {"events", 0, POPT_ARG_INT, &events_option, 0,
     "fill distributions from the first N events (default 1000)", "N"},
    {"no-rerun", 0, POPT_ARG_NONE, &no_rerun_option, 0,
     "display only what was stored; do not open the run's inputs", NULL},
    POPT_TABLEEND};

// The run's own finished event of that number, or else its first with any rows; NULL if it has
// none.
static const char *event_to_display(RfPool *pool, StoredRun run, const char *wanted) {
  const char *event = db_text(
      pool, run.db, "SELECT event FROM events WHERE run = %lld AND event = %Q AND status = 'done'",
      run.run, wanted);
  if (event) return event;
  if (event_option)
    rf_fail(RF_USAGE, "--event: run %lld of %s has no finished event '%s'", (long long)run.run,
            run.path, event_option);
  return db_text(
      pool, run.db,
      "SELECT event FROM counts WHERE run = %lld AND name = 'rows' AND value > 0 ORDER BY event",
      run.run);
}

static RfStatus report(RfPool *pool, RfNames arguments) {
  if (events_option < 1) rf_fail(RF_USAGE, "--events: must be at least 1");
  StoredRun *runs = NEW(pool, StoredRun, arguments.count);
  Display *displays = NEW(pool, Display, arguments.count);
  const char *wanted = event_option;
  for (int i = 0; i < arguments.count; i++) {
    runs[i] = open_run(pool, arguments.items[i]);
    const char *event = event_to_display(pool, runs[i], wanted);
    if (event) displays[i] = display_of(pool, runs[i], strtoll(event, NULL, 10), !no_rerun_option);
    if (!wanted) wanted = event;
  }
  const char *path = output_option ? output_option : "report.html";
  FILE *file = open_output_but_no_database(pool, path);
  print_report(pool, file, &(Report){arguments.count, runs, displays, events_option});
  finish_output(file, path);
  if (file != stdout) puts(path);
  return RF_OK;
}

const Command report_command = {
    .name = "report",
    .arguments = "DB[:RUN]...",
    .summary = "Write an HTML report on a run, a scan or a tune, or one that compares runs",
    .examples = "  recoflow report results/runs.db\n"
                "  recoflow report results/runs.db:1 results/runs.db:tuned -o comparison.html\n",
    .min_arguments = 1,
    .max_arguments = INT32_MAX,
    .options = options,
    .main = report};
