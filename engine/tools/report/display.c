#include "engine/tools/report/display.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/sink/description.h"
#include "engine/sink/recording.h"
#include "engine/tools/replay.h"
#include "engine/tools/report/cell_places.h"
#include "engine/tools/report/chosen_events.h"
#include "engine/tools/report/page.h"

typedef struct {
  RfPool *pool;
  const Caller *caller;
  StoredRun run;
  RfNames events, tables;
  StoredRun again;
} Repetition;

static void remove_file(void *path) { unlink(path); }

static const char *temporary_file(RfPool *pool) {
  char *path = rf_text(pool, "%s/recoflow-XXXXXX", temporary_folder());
  const int file = mkstemp(path);
  if (file < 0) rf_fail(RF_FAILED, "%s: %s", path, strerror(errno));
  close(file);
  rf_pool_defer(pool, remove_file, path);
  return path;
}

static Session *open_for_events(RfPool *pool, const Repetition *repetition) {
  Replay replay = read_replay(pool, repetition->run);
  RunOptions *options = &replay.options;
  options->events.select = rf_join_names(pool, repetition->events, ",");
  options->events.n_shards = options->events.shard = 0;
  options->machine = (MachineOptions){.backend = "cpu"};
  options->storage = STORAGE_PACKED;
  options->diagnostics = options->hash_nodes = false;
  rf_add_name(pool, &options->settings,
              rf_text(pool, "store=[%s]", rf_join_names(pool, repetition->tables, ", ")));
  return session_open(pool, repetition->caller, options, replay.pipeline);
}

static bool store_delivered(void *writer, Batch *batch) {
  run_writer_add_batch(writer, &batch->record);
  return true;
}

// A run of an earlier release may lack some of today's counts.
static bool has_same_counts(RfPool *pool, StoredRun again, StoredRun run) {
  pool = rf_pool_new(pool);
  sqlite3_stmt *counts = db_prepare(pool, again.db, "SELECT event, node, name, value FROM counts");
  sqlite3_stmt *earlier = db_prepare(
      pool, run.db, "SELECT value FROM counts WHERE (run, event, node, name) = (%lld, ?, ?, ?)",
      run.run);
  bool same = true;
  while (same && db_step(counts)) {
    DB_BIND(earlier, SQL_INT(sqlite3_column_int64(counts, 0)), SQL_TEXT(db_column(counts, 1)),
            SQL_TEXT(db_column(counts, 2)));
    same = !db_step(earlier) || sqlite3_column_int64(earlier, 0) == sqlite3_column_int64(counts, 3);
  }
  rf_pool_free(pool);
  return same;
}

// Unlike record_run(), this does not wait for the hashes of all input files.
static void repeat_events(void *context) {
  Repetition *repetition = context;
  const char *path = temporary_file(repetition->pool);
  RfPool *pool = rf_pool_new(repetition->pool);
  const Session *session = open_for_events(pool, repetition);
  RunWriter *writer = run_writer_open(pool, path, NULL);
  run_writer_begin(writer, describe_run(pool, session->graph, &session->options));
  run_job(pool, session, (JobPlan){session->graph, .batch_size = 1}, session->feeds->events, NULL,
          store_delivered, writer);
  run_writer_end(writer, (RunEnd){.status = "done"});
  store_cell_places(pool, run_writer_database(writer), session->graph);
  rf_pool_free(pool);

  pool = repetition->pool;
  const StoredRun again = open_run(pool, path);
  if (finished_events(pool, again, repetition->events).count < repetition->events.count ||
      !has_same_counts(pool, again, repetition->run))
    rf_fail(RF_USAGE, "it gave other counts, so its input or the program has changed");
  repetition->again = again;
}

Display display_of(RfPool *pool, const Caller *caller, StoredRun run, RfNames events,
                   bool may_rerun) {
  Display display = {events, finished_events(pool, run, events), run, .remark = ""};
  Repetition repetition = {.pool = pool, .caller = caller, .run = run, .events = display.finished};
  sqlite3_stmt *tables = db_prepare(pool, run.db, "%s", report_file(pool, "display/tables.sql"));
  DB_BIND(tables, SQL_INT(run.run));
  while (db_step(tables)) {
    const char *table = db_column_copy(pool, tables, 0);
    rf_add_name(pool, &repetition.tables, table);
    if (!sqlite3_column_int(tables, 1)) rf_add_name(pool, &display.lacking, table);
    display.is_partial |= sqlite3_column_int(tables, 2);
  }
  if (!may_rerun || !display.finished.count || !(display.lacking.count || display.is_partial))
    return display;
  RfFailure failure;
  if (rf_attempt(repeat_events, &repetition, &failure))
    return (Display){events, display.finished, repetition.again,
                     .remark = "It was computed again from the run's inputs."};
  notice("run %lld: the display lacks some tables, and its events could not be computed again: %s",
         (long long)run.run, failure.message);
  display.remark = rf_text(pool, "It could not be computed again: %s.", failure.message);
  return display;
}
