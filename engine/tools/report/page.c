#include "engine/tools/report/page.h"

#include <math.h>
#include <stdlib.h>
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

// As json_rows(), but short, for the many rows of an event: an array of the columns' names, then
// one for each row, with five digits.
static void short_rows(RfPool *pool, Json *json, const char *key, sqlite3_stmt *rows) {
  (void)pool;
  const int n_columns = rows ? sqlite3_column_count(rows) : 0;
  json->new_line = true;
  json_open(json, key, '[');
  json_open(json, NULL, '[');
  for (int i = 0; i < n_columns; i++) json_text(json, NULL, db_column_name(rows, i));
  json_close(json, ']');
  while (rows && db_step(rows)) {
    json_open(json, NULL, '[');
    for (int i = 0; i < n_columns; i++) {
      const int type = sqlite3_column_type(rows, i);
      if (type == SQLITE_TEXT)
        json_text(json, NULL, db_column(rows, i));
      else if (type == SQLITE_INTEGER)
        json_integer(json, NULL, sqlite3_column_int64(rows, i));
      else if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(rows, i)))
        json_literal(json, NULL, "%.5g", sqlite3_column_double(rows, i));
      else
        json_literal(json, NULL, "null");
    }
    json_close(json, ']');
  }
  json_close(json, ']');
}

// Adds the rows of each query of the file, which a line `-- name: NAME` heads. A
// heading with nothing under it stands for the named query.
static void add_queries(RfPool *pool, Json *json, const char *file, StoredRun run, int64_t event,
                        void (*add_rows)(RfPool *, Json *, const char *, sqlite3_stmt *)) {
  pool = rf_pool_new(pool);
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
    add_rows(pool, json, name, rows);
  }
  rf_pool_free(pool);
}

// Events' numbers are text, since JavaScript's numbers have only 53 bits.
static void add_display(Json *json, const Display *display) {
  json_open(json, "display", '{');
  json_names(json, "events", display->events);
  json_names(json, "lacking", display->lacking);
  json_integer(json, "partial", display->is_partial);
  json_text(json, "remark", display->remark);
  json_close(json, '}');
}

// Each event is an element of its own, which the page reads only when it is shown.
static void write_events(RfPool *pool, FILE *to, const Report *report) {
  for (int i = 0; i < report->n_runs; i++) {
    const Display *display = &report->displays[i];
    for (int e = 0; e < display->events.count; e++) {
      const char *event = display->events.items[e];
      const bool failed = rf_find_name(display->finished, event) < 0;
      Json json = {.to = to};
      fprintf(to, "<script type=\"application/json\" id=\"run-%d-event-%d\">", i, e);
      json_open(&json, NULL, '{');
      add_queries(pool, &json, "display/event.sql", failed ? report->runs[i] : display->source,
                  strtoll(event, NULL, 10), short_rows);
      json_close(&json, '}');
      fputs("</script>\n", to);
    }
  }
}

static void write_data(RfPool *pool, Json *json, const Report *report) {
  json_open(json, NULL, '{');
  json_integer(json, "events", report->n_events);
  json_open(json, "runs", '[');
  for (int i = 0; i < report->n_runs; i++) {
    json_open(json, NULL, '{');
    add_queries(pool, json, "run.sql", report->runs[i], 0, json_rows);
    add_display(json, &report->displays[i]);
    json_text(json, "path", report->runs[i].path);
    json_close(json, '}');
  }
  json_close(json, ']');
  add_histograms(pool, json, report_file(pool, "histograms.sql"), report->runs, report->n_runs,
                 report->n_events);
  json_close(json, '}');
}

// In page.html, {{data}}, {{events}} and {{library}} stand for those, and {{NAME}} for the file of
// that name.
void write_report(RfPool *pool, FILE *to, const Report *report) {
  const char *rest = report_file(pool, "page.html");
  for (const char *open, *close; (open = strstr(rest, "{{")) && (close = strstr(open, "}}"));
       rest = close + 2) {
    fwrite(rest, 1, (size_t)(open - rest), to);
    const char *name = rf_text(pool, "%.*s", (int)(close - open - 2), open + 2);
    if (rf_same_text(name, "data"))
      write_data(pool, &(Json){.to = to}, report);
    else if (rf_same_text(name, "events"))
      write_events(pool, to, report);
    else
      fputs(rf_same_text(name, "library") ? plotting_library : report_file(pool, name), to);
  }
  fputs(rest, to);
}
