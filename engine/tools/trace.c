// `recoflow trace`: a run's timeline in the Trace Event format, for Perfetto.
#include "engine/tools/document.h"
#include "engine/tools/json.h"

// Perfetto drops spans that overlap on one track, so a stream gets as many tracks as it needs.
typedef struct {
  int64_t shard, stream;
  bool for_copies;
  int64_t free_from_ns;
} Track;

typedef struct {
  RfPool *pool;
  Json json;
  int n_tracks;
  Track *tracks;
} Timeline;

static void begin_entry(Json *json, const char *phase, const char *name, int64_t shard, int track) {
  json->new_line = true;
  json_open(json, NULL, '{');
  json_text(json, "ph", phase);
  json_text(json, "name", name);
  json_integer(json, "pid", shard + 1);
  json_integer(json, "tid", track);
}

static void add_name(Json *json, const char *kind, int64_t shard, int track, const char *name) {
  begin_entry(json, "M", kind, shard, track);
  json_open(json, "args", '{');
  json_text(json, "name", name);
  json_close(json, '}');
  json_close(json, '}');
}

// Tracks are numbered from 1.
static int find_track(Timeline *timeline, Track wanted, int64_t start_ns) {
  for (int i = 0; i < timeline->n_tracks; i++) {
    Track *track = &timeline->tracks[i];
    if (track->shard != wanted.shard || track->stream != wanted.stream ||
        track->for_copies != wanted.for_copies || track->free_from_ns > start_ns)
      continue;
    *track = wanted;
    return i + 1;
  }
  *APPEND(timeline->pool, timeline->tracks, timeline->n_tracks) = wanted;
  const char *name = rf_text(timeline->pool, "stream %lld%s", (long long)wanted.stream,
                             wanted.for_copies ? " copies" : "");
  add_name(&timeline->json, "thread_name", wanted.shard, timeline->n_tracks,
           wanted.stream < 0 ? "writer" : name);
  return timeline->n_tracks;
}

static void add_spans(Timeline *timeline, StoredRun run) {
  Json *json = &timeline->json;
  sqlite3_stmt *spans =
      db_prepare(timeline->pool, run.db,
                 "SELECT shard, stream, node, batch, round(1e6 * start_ms), round(1e6 * (start_ms "
                 "+ duration_ms))"
                 " FROM timings WHERE run = %lld ORDER BY shard, stream, start_ms, duration_ms",
                 run.run);
  while (db_step(spans)) {
    const char *node = db_column(spans, 2);
    const int64_t start_ns = sqlite3_column_int64(spans, 4),
                  end_ns = sqlite3_column_int64(spans, 5);
    const Track wanted = {sqlite3_column_int64(spans, 0), sqlite3_column_int64(spans, 1),
                          rf_has_word("upload download", node), end_ns};
    const int track = find_track(timeline, wanted, start_ns);
    begin_entry(json, "X", node, wanted.shard, track);
    json_literal(json, "ts", "%.3f", 1e-3 * (double)start_ns);
    json_literal(json, "dur", "%.3f", 1e-3 * (double)(end_ns - start_ns));
    json_open(json, "args", '{');
    json_integer(json, "batch", sqlite3_column_int64(spans, 3));
    json_close(json, '}');
    json_close(json, '}');
  }
}

// Each shard of a merged run is a process, whose clock starts with it.
static void add_processes(RfPool *pool, Json *json, StoredRun run) {
  sqlite3_stmt *processes = db_prepare(
      pool, run.db,
      "SELECT shard, printf('shard %%d on %%s', shard, host) FROM shards WHERE run = %lld UNION ALL"
      " SELECT shard, printf('run %%d: %%s on %%s', run, coalesce(label, pipeline), host) FROM runs"
      " WHERE run = %lld AND run NOT IN (SELECT run FROM shards)",
      run.run, run.run);
  while (db_step(processes))
    add_name(json, "process_name", sqlite3_column_int64(processes, 0), 0, db_column(processes, 1));
}

static void trace(const Request *request) {
  RfPool *pool = request->pool;
  const StoredRun run = open_run(pool, request->arguments.items[0]);
  Document *document = document_open(request, option_text(request->given, "output", NULL));
  Timeline timeline = {.pool = pool, .json.to = document->to};
  Json *json = &timeline.json;
  json_open(json, NULL, '{');
  json_text(json, "displayTimeUnit", "ms");
  json_open(json, "traceEvents", '[');
  add_processes(pool, json, run);
  add_spans(&timeline, run);
  json->new_line = true;
  json_close(json, ']');
  json_close(json, '}');
  putc('\n', document->to);
  document_finish(document);
}

const Tool trace_tool = {"trace", "output=", 1, 1, trace};
