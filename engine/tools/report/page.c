#include "engine/tools/report/page.h"

#include <string.h>

#include "engine/base/system.h"
#include "engine/store/named.h"
#include "engine/tools/chart_js.h"
#include "engine/tools/report/histograms.h"

enum { MAX_FILE_BYTES = 1 << 20 };

// The build names the file, which the assembler copies into the program.
__asm__(".pushsection .rodata\n"
        "plotting_library: .incbin \"" CHART_JS "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char plotting_library[] __attribute__((visibility("hidden")));

void require_plotting_library(void) {
  if (!*plotting_library)
    rf_fail(RF_FAILED, "this recoflow was built without Chart.js, which draws the report; build it "
                       "again with -Dchart_js=FILE, the chart.min.js of Chart.js 3");
}

const char *report_file(RfPool *pool, const char *name) {
  const char *path = shipped_path(pool, rf_text(pool, "results/report/%s", name));
  return read_text_file(pool, path, MAX_FILE_BYTES);
}

// Adds the rows of each query of the file, which a line `-- name: NAME` heads. A
// heading with nothing under it stands for the named query.
static void add_queries(RfPool *pool, Json *json, const char *file, StoredRun run, int64_t event) {
  static const char heading[] = "\n-- name: ";
  for (const char *at = report_file(pool, file); (at = strstr(at, heading));) {
    at += strlen(heading);
    const char *name = rf_text(pool, "%.*s", (int)strcspn(at, "\r\n"), at);
    at += strlen(name);
    const bool is_empty = strncmp(at, "\n\n", 2) == 0;

    sqlite3_stmt *rows =
        db_prepare_if_stored(pool, run.db, is_empty ? named_query(pool, name) : at);
    if (rows) {
      sqlite3_bind_int64(rows, sqlite3_bind_parameter_index(rows, ":run"), run.run);
      sqlite3_bind_int64(rows, sqlite3_bind_parameter_index(rows, ":event"), event);
    }
    json_rows(pool, json, name, rows);
  }
}

// The event's number is text, since JavaScript's numbers have only 53 bits.
static void add_display(RfPool *pool, Json *json, const Display *display) {
  json_open(json, "event", '{');
  add_queries(pool, json, "event.sql", display->source, display->event);
  json_text(json, "number", rf_text(pool, "%lld", (long long)display->event));
  json_text(json, "remark", display->remark);
  json_close(json, '}');
}

static void write_data(RfPool *pool, Json *json, const Report *report) {
  json_open(json, NULL, '{');
  json_integer(json, "events", report->n_events);
  json_open(json, "runs", '[');
  for (int i = 0; i < report->n_runs; i++) {
    json_open(json, NULL, '{');
    add_queries(pool, json, "run.sql", report->runs[i], 0);
    if (report->displays[i].source.db) add_display(pool, json, &report->displays[i]);
    json_text(json, "path", report->runs[i].path);
    json_close(json, '}');
  }
  json_close(json, ']');
  add_histograms(pool, json, report_file(pool, "histograms.sql"), report->runs, report->n_runs,
                 report->n_events);
  json_close(json, '}');
}

// In page.html, {{data}} and {{library}} stand for those, and {{NAME}} for the file of that name.
void write_report(RfPool *pool, FILE *to, const Report *report) {
  const char *rest = report_file(pool, "page.html");
  for (const char *open, *close; (open = strstr(rest, "{{")) && (close = strstr(open, "}}"));
       rest = close + 2) {
    fwrite(rest, 1, (size_t)(open - rest), to);
    const char *name = rf_text(pool, "%.*s", (int)(close - open - 2), open + 2);
    if (rf_same_text(name, "data"))
      write_data(pool, &(Json){.to = to}, report);
    else
      fputs(rf_same_text(name, "library") ? plotting_library : report_file(pool, name), to);
  }
  fputs(rest, to);
}
