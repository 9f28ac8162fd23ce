// `recoflow trace`: a run's timeline in the Trace Event format, for Perfetto.
#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/cli/command.h"
#include "engine/store/database.h"
#include "engine/store/print.h"

static char *output_option;

static const struct poptOption options[] = {{"output", 'o', POPT_ARG_STRING, &output_option, 0,
                                             "the file (default: standard output)", "FILE"},
                                            POPT_TABLEEND};

// Perfetto drops spans that overlap on one track, so a stream gets as many tracks as it needs.
typedef struct {
  int64_t shard, stream;
  bool for_copies;
  int64_t free_from_ns;
} Track;

typedef struct {
  RfPool *pool;
  FILE *to;
  int n_tracks;
  Track *tracks;
} Timeline;

static void print_name(FILE *to, const char *kind, int64_t shard, int track, const char *name) {
  fprintf(to, "{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%lld,\"tid\":%d,\"args\":{\"name\":", kind,
          (long long)shard + 1, track);
  print_json_text(to, name);
  fputs("}}", to);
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
  fputs(",\n", timeline->to);
  print_name(timeline->to, "thread_name", wanted.shard, timeline->n_tracks,
             wanted.stream < 0 ? "writer" : name);
  return timeline->n_tracks;
}

static void print_spans(Timeline *timeline, StoredRun run) {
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
    fputs(",\n{\"ph\":\"X\",\"name\":", timeline->to);
    print_json_text(timeline->to, node);
    fprintf(timeline->to,
            ",\"pid\":%lld,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,\"args\":{\"batch\":%lld}}",
            (long long)wanted.shard + 1, track, 1e-3 * (double)start_ns,
            1e-3 * (double)(end_ns - start_ns), sqlite3_column_int64(spans, 3));
  }
}

// Each shard of a merged run is a process, whose clock starts with it.
static void print_processes(RfPool *pool, FILE *to, StoredRun run) {
  sqlite3_stmt *processes = db_prepare(
      pool, run.db,
      "SELECT shard, printf('shard %%d on %%s', shard, host) FROM shards WHERE run = %lld UNION ALL"
      " SELECT shard, printf('run %%d: %%s on %%s', run, coalesce(label, pipeline), host) FROM runs"
      " WHERE run = %lld AND run NOT IN (SELECT run FROM shards)",
      run.run, run.run);
  for (int i = 0; db_step(processes); i++) {
    if (i) fputs(",\n", to);
    print_name(to, "process_name", sqlite3_column_int64(processes, 0), 0, db_column(processes, 1));
  }
}

static RfStatus trace(RfPool *pool, RfNames arguments) {
  const StoredRun run = open_run(pool, arguments.items[0]);
  Timeline timeline = {.pool = pool, .to = open_output_but_no_database(pool, output_option)};
  fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", timeline.to);
  print_processes(pool, timeline.to, run);
  print_spans(&timeline, run);
  fputs("\n]}\n", timeline.to);
  finish_output(timeline.to, output_option);
  if (timeline.to != stdout) notice("wrote %s; open it at ui.perfetto.dev", output_option);
  return RF_OK;
}

const Command trace_command = {.name = "trace",
                               .arguments = "DB[:RUN]",
                               .summary =
                                   "Write a run's timeline as Chrome trace JSON, for Perfetto",
                               .examples = "  recoflow trace results/runs.db -o timeline.json\n",
                               .min_arguments = 1,
                               .max_arguments = 1,
                               .options = options,
                               .main = trace};
