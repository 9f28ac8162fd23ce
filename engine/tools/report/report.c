// `recoflow report`: one HTML file for a run, or for a comparison of runs.
#include <stdlib.h>

#include "engine/tools/document.h"
#include "engine/tools/report/page.h"

// The run's own finished event of that number, or else its first with any rows; NULL if it has
// none.
static const char *event_to_display(RfPool *pool, StoredRun run, const char *wanted,
                                    const char *demanded) {
  const char *event = db_text(
      pool, run.db, "SELECT event FROM events WHERE run = %lld AND event = %Q AND status = 'done'",
      run.run, wanted);
  if (event) return event;
  if (demanded)
    rf_fail(RF_USAGE, "--event: run %lld of %s has no finished event '%s'", (long long)run.run,
            run.path, demanded);
  return db_text(
      pool, run.db,
      "SELECT event FROM counts WHERE run = %lld AND name = 'rows' AND value > 0 ORDER BY event",
      run.run);
}

static void report(const Request *request) {
  require_plotting_library();
  RfPool *pool = request->pool;
  const Options *given = request->given;
  const int n_events = (int)option_integer(given, "events", INT_MIN, INT_MAX, 1000);
  if (n_events < 1) rf_fail(RF_USAGE, "--events: must be at least 1");
  StoredRun *runs = NEW(pool, StoredRun, request->arguments.count);
  Display *displays = NEW(pool, Display, request->arguments.count);
  const char *demanded = option_text(given, "event", NULL), *wanted = demanded;
  for (int i = 0; i < request->arguments.count; i++) {
    runs[i] = open_run(pool, request->arguments.items[i]);
    const char *event = event_to_display(pool, runs[i], wanted, demanded);
    if (event)
      displays[i] = display_of(pool, request->caller, runs[i], strtoll(event, NULL, 10),
                               !has_option(given, "no-rerun"));
    if (!wanted) wanted = event;
  }
  Document *page = document_open(request, option_text(given, "output", "report.html"));
  write_report(pool, page->to, &(Report){request->arguments.count, runs, displays, n_events});
  document_finish(page);
}

const Tool report_tool = {"report", "output= event= events= no-rerun", 1, INT_MAX, report};
