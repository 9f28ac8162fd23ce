#include "engine/tools/search/points.h"

#include <stdlib.h>

#include "engine/run/preload.h"
#include "engine/store/sql.h"

static const size_t MAX_SAMPLE_BYTES = 2000000000;

static bool covers(const char *name, const char *path) {
  const size_t length = strlen(name);
  return strncmp(name, path, length) == 0 && (!path[length] || path[length] == '.');
}

static void collect(RfPool *pool, const BoundParams *params, const char *name, const char *sharer,
                    Settings *found, RfNames *known) {
  for (int i = 0; i < params->n_settings; i++) {
    const CutRecord *cut = &params->settings[i].cut;
    const char *owner = sharer ? sharer : cut->node;
    const char *path = rf_text(pool, "%s.%s%s%s", owner, cut->name, *cut->key ? "." : "", cut->key);
    if (i == 0 || cut->name != params->settings[i - 1].cut.name)
      rf_add_name(pool, known, rf_text(pool, "%s.%s", owner, cut->name));
    rf_add_name(pool, known, path);
    if (strlen(name) > strlen(owner) && covers(name, path))
      *APPEND(pool, found->items, found->count) = &params->settings[i];
  }
}

Settings find_settings(RfPool *pool, const Graph *graph, const char *name, const char *option) {
  Settings found = {0};
  RfNames known = {0};
  const ChainCopy *copy;
  const char *sharer = NULL;
  if (shared_setting(graph, name, &copy))
    sharer = copy ? rf_text(pool, "%s.shared", copy->path) : "shared";
  for (int n = 0; n < graph->n_nodes; n++) {
    if (copy && !in_copy(copy, graph->nodes[n]->name)) continue;
    collect(pool, &graph->nodes[n]->params, name, sharer, &found, &known);
    if (graph->nodes[n]->source && graph->nodes[n]->source->simulated)
      collect(pool, &graph->nodes[n]->source->simulation, name, sharer, &found, &known);
  }
  if (found.count == 0)
    rf_fail(RF_USAGE, "%s: no parameter '%s'; %s", option, name, rf_suggest(pool, name, known));
  return found;
}

RfNames point_settings(RfPool *pool, Point point) {
  RfNames settings = {0};
  for (int i = 0; i < point.names.count; i++)
    rf_add_name(pool, &settings,
                rf_text(pool, "%s=%s", point.names.items[i], point.values.items[i]));
  return settings;
}

static SqlValue stored_value(const char *yaml) {
  char *end;
  const double real = strtod(yaml, &end);
  return *end ? SQL_TEXT(yaml) : SQL_REAL(real);
}

typedef struct {
  RfPool *pool;
  Series *series;
  int number;
  Point point;
} NewPoint;

// As its run begins, so that a scan that is killed in the middle of it knows the run as its own.
static void store_point(void *context, int64_t run) {
  const NewPoint *new = context;
  if (!new->series->first_run) new->series->first_run = run;
  sqlite3_stmt *insert = db_prepare(new->pool, run_writer_database(new->series->writer),
                                    "INSERT INTO scan_points VALUES(?, ?, ?, ?, ?)");
  for (int i = 0; i < new->point.names.count; i++)
    DB_RUN(insert, SQL_INT(run), SQL_INT(new->series->first_run), SQL_INT(new->number),
           SQL_TEXT(new->point.names.items[i]), stored_value(new->point.values.items[i]));
}

// Whether the row's point, parameter and value are in the list.
static bool is_listed(sqlite3_stmt *row, int count, const Point *points) {
  const int number = sqlite3_column_int(row, 0);
  const int at = number < count ? rf_find_name(points[number].names, db_column(row, 1)) : -1;
  if (at < 0) return false;
  const SqlValue value = stored_value(points[number].values.items[at]);
  return value.type == SQLITE_TEXT ? rf_same_text(db_column(row, 2), value.text)
                                   : sqlite3_column_double(row, 2) == value.real;
}

void resume_series(RfPool *pool, Series *series, int count, const Point *points) {
  sqlite3 *db = run_writer_database(series->writer);
  const RfNames scans =
      db_names(pool, db, "SELECT scan FROM scan_points EXCEPT SELECT tune FROM tune_points");
  sqlite3_stmt *rows =
      db_prepare(pool, db, "SELECT point, parameter, value FROM scan_points WHERE scan = ?");
  RfNames alike = {0};
  for (int i = 0; i < scans.count; i++) {
    bool listed = true;
    for (DB_BIND(rows, SQL_TEXT(scans.items[i])); db_step(rows);)
      listed &= is_listed(rows, count, points);
    if (listed) rf_add_name(pool, &alike, scans.items[i]);
  }
  series->resumable = rf_join_names(pool, alike, ", ");
}

// The first point's run names the scan, and so decides which runs the others may resume.
static const char *resumable_runs(RfPool *pool, const Series *series, int number) {
  if (!series->first_run) return series->resumable;
  return rf_text(pool, "SELECT run FROM scan_points WHERE scan = %lld AND point = %d",
                 (long long)series->first_run, number);
}

Series open_series(RfPool *pool, Session *session) {
  const Series series = {
      .session = session,
      .writer = run_writer_open(pool, session->options.output, &session->caller->cancelled)};
  run_writer_group(series.writer);
  return series;
}

void close_series(const Series *series) {
  run_writer_commit(series->writer);
  report_progress(series->session->caller, NULL, 0, 0);
}

typedef struct {
  Sample *sample;
  const Session *session;
} Loading;

static void load_sample(void *context) {
  Sample *sample = ((Loading *)context)->sample;
  const Session *session = ((Loading *)context)->session;
  sample->loaded = preload(
      sample->pool, session->machine, session->graph, sample->events,
      choose_batch_size(session->graph, session->machine, sample->events.count), MAX_SAMPLE_BYTES);
}

static void choose_sample(Sample *sample, const Session *session, const char *select) {
  if (sample->pool && select == sample->select) return;
  rf_pool_free(sample->pool);
  *sample = (Sample){rf_pool_new(session->pool), select, session->feeds->events, NULL};
  if (select) sample->events = select_events(sample->pool, sample->events, select, "--select");
  // With a bad event among them, each point loads them itself and marks that one.
  RfFailure failure;
  if (!rf_attempt(load_sample, &(Loading){sample, session}, &failure) && failure.status != RF_USAGE)
    rf_fail_again(&failure);
}

int64_t run_point(Series *series, int number, Point point, const char *select) {
  if (series->session->caller->cancelled) return 0;
  Session *session = series->session;
  RfPool *pool = rf_pool_new(session->pool);
  RunOptions options = session->options;
  options.cutflow = options.names_cutflow;
  if (select) {
    options.events.select = select;
    options.events.shard = options.events.n_shards = 0; // `select` has only the shard's events
  }
  choose_sample(&series->sample, session, select);
  const Graph *graph = session_variant(pool, session, point_settings(pool, point));
  const Recording recording = {
      .session = session,
      .graph = graph,
      .writer = series->writer,
      .options = &options,
      .events = series->sample.events,
      .loaded = loads_alike(pool, session->graph, graph) ? series->sample.loaded : NULL,
      .resumes_among = resumable_runs(pool, series, number),
      .on_new_run = store_point,
      .context = &(NewPoint){pool, series, number, point}};
  const RunOutcome outcome = record_run(pool, &recording);
  if (!series->first_run) series->first_run = outcome.run;
  series->had_failed_events |= outcome.n_failed > 0;
  rf_pool_free(pool);
  return outcome.status == RF_FAILED ? 0 : outcome.run;
}
