#include "engine/tools/report/display.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/sink/description.h"
#include "engine/sink/recording.h"
#include "engine/tools/replay.h"
#include "engine/tools/report/page.h"

typedef struct {
  RfPool *pool;
  const Caller *caller;
  StoredRun run;
  int64_t event;
  RfNames tables;
  StoredRun again;
} Repetition;

static void remove_file(void *path) { unlink(path); }

static const char *temporary_file(RfPool *pool) {
  char *path = rf_text(pool, "%s/recoflow-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
  const int file = mkstemp(path);
  if (file < 0) rf_fail(RF_FAILED, "%s: %s", path, strerror(errno));
  close(file);
  rf_pool_defer(pool, remove_file, path);
  return path;
}

static Session *open_for_event(RfPool *pool, const Repetition *repetition) {
  Replay replay = read_replay(pool, repetition->run);
  RunOptions *options = &replay.options;
  options->events.select = rf_text(pool, "%lld", (long long)repetition->event);
  options->events.n_shards = options->events.shard = 0;
  options->machine = (MachineOptions){.backend = "cpu", .threads = 1};
  options->storage = STORAGE_ROWS;
  options->diagnostics = options->hash_nodes = false;
  rf_add_name(pool, &options->settings,
              rf_text(pool, "store=[%s]", rf_join_names(pool, repetition->tables, ", ")));
  return session_open(pool, repetition->caller, options, replay.pipeline);
}

static bool store_delivered(void *writer, Batch *batch) {
  run_writer_add_batch(writer, &batch->record);
  return true;
}

static const char *counts_of(RfPool *pool, StoredRun run, int64_t event, RfNames nodes) {
  RfNames counts = {0};
  for (int i = 0; i < nodes.count; i++)
    rf_add_name(pool, &counts,
                db_text(pool, run.db,
                        "SELECT coalesce(group_concat(value), '') FROM counts WHERE run = %lld AND "
                        "event = %lld AND node = %Q",
                        run.run, event, nodes.items[i]));
  return rf_join_names(pool, counts, " ");
}

// Unlike record_run(), this does not wait for the hashes of all input files.
static void repeat_event(void *context) {
  Repetition *repetition = context;
  const char *path = temporary_file(repetition->pool);
  RfPool *pool = rf_pool_new(repetition->pool);
  const Session *session = open_for_event(pool, repetition);
  RunWriter *writer = run_writer_open(pool, path, NULL);
  run_writer_begin(writer, describe_run(pool, session->graph, &session->options));
  run_job(pool, session, (JobPlan){session->graph, .batch_size = 1}, session->feeds->events, NULL,
          store_delivered, writer);
  run_writer_end(writer, (RunEnd){.status = "done"});
  rf_pool_free(pool);

  pool = repetition->pool;
  const StoredRun again = open_run(pool, path);
  const RfNames nodes = db_names(pool, again.db, "SELECT DISTINCT node FROM counts");
  if (nodes.count == 0 || !rf_same_text(counts_of(pool, again, repetition->event, nodes),
                                        counts_of(pool, repetition->run, repetition->event, nodes)))
    rf_fail(RF_USAGE, "it gave other counts, so its input or the program has changed");
  repetition->again = again;
}

Display display_of(RfPool *pool, const Caller *caller, StoredRun run, int64_t event,
                   bool may_rerun) {
  Repetition repetition = {.pool = pool, .caller = caller, .run = run, .event = event};
  sqlite3_stmt *tables = db_prepare(pool, run.db, "%s", report_file(pool, "display_tables.sql"));
  DB_BIND(tables, SQL_INT(run.run));
  bool all_stored = true;
  while (db_step(tables)) {
    rf_add_name(pool, &repetition.tables, db_column_copy(pool, tables, 0));
    all_stored &= sqlite3_column_int(tables, 1);
  }
  if (all_stored || !may_rerun) return (Display){run, event, ""};
  RfFailure failure;
  if (rf_attempt(repeat_event, &repetition, &failure))
    return (Display){repetition.again, event, "It was computed again from the run's inputs."};
  notice("run %lld: the display lacks some tables, and its event could not be computed again: %s",
         (long long)run.run, failure.message);
  return (Display){run, event,
                   rf_text(pool, "It could not be computed again: %s.", failure.message)};
}
