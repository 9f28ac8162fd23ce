// `recoflow report`: one HTML file for a run, or for a comparison of runs.
#include "engine/tools/document.h"
#include "engine/tools/report/chosen_events.h"
#include "engine/tools/report/page.h"

static void report(const Request *request) {
  require_plotting_library();
  RfPool *pool = request->pool;
  const Options *given = request->given;
  const int n_events = (int)option_integer(given, "events", INT_MIN, INT_MAX, 1000);
  if (n_events < 1) rf_fail(RF_USAGE, "--events: must be at least 1");
  StoredRun *runs = NEW(pool, StoredRun, request->arguments.count);
  Display *displays = NEW(pool, Display, request->arguments.count);
  for (int i = 0; i < request->arguments.count; i++) {
    runs[i] = open_run(pool, request->arguments.items[i]);
    const RfNames events =
        choose_events(pool, runs[i], option_text(given, "event", NULL), displays[0].events);
    displays[i] =
        display_of(pool, request->caller, runs[i], events, !has_option(given, "no-rerun"));
  }
  Document *page = document_open(request, option_text(given, "output", "report.html"));
  write_report(pool, page->to, &(Report){request->arguments.count, runs, displays, n_events});
  document_finish(page);
}

const Tool report_tool = {"report", "output= event= events= no-rerun", 1, INT_MAX, report};
