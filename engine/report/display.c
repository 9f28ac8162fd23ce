#include "engine/report/display.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/report/page.h"
#include "engine/run/recording.h"
#include "engine/run/replay.h"

typedef struct {
  Pool *pool;
  StoredRun run;
  int64_t event;
  Names tables;
  StoredRun again;
} Repetition;

static void remove_file(void *path) { unlink(path); }

static const char *temporary_file(Pool *pool) {
  char *path = text(pool, "%s/recoflow-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
  const int file = mkstemp(path);
  if (file < 0) fail(STATUS_FAILED, "%s: %s", path, strerror(errno));
  close(file);
  pool_defer(pool, remove_file, path);
  return path;
}

static Session *open_for_event(Pool *pool, const Repetition *repetition) {
  Replay replay = read_replay(pool, repetition->run);
  RunOptions *options = &replay.options;
  options->events.select = text(pool, "%lld", (long long)repetition->event);
  options->events.n_shards = options->events.shard = 0;
  options->machine = (MachineOptions){.backend = "cpu", .threads = 1};
  options->storage = STORAGE_ROWS;
  options->diagnostics = options->hash_nodes = false;
  add_name(pool, &options->settings,
           text(pool, "store=[%s]", join_names(pool, repetition->tables, ", ")));
  return session_open(pool, options, replay.pipeline);
}

static bool store_delivered(void *store, Batch *batch) {
  store_batch(store, &batch->record);
  return true;
}

static const char *counts_of(Pool *pool, StoredRun run, int64_t event, Names nodes) {
  Names counts = {0};
  for (int i = 0; i < nodes.count; i++)
    add_name(pool, &counts,
             db_text(pool, run.db,
                     "SELECT coalesce(group_concat(value), '') FROM counts WHERE run = %lld AND "
                     "event = %lld AND node = %Q",
                     run.run, event, nodes.items[i]));
  return join_names(pool, counts, " ");
}

// Unlike record_run(), this does not wait for the hashes of all input files.
static void repeat_event(void *context) {
  Repetition *repetition = context;
  const char *path = temporary_file(repetition->pool);
  Pool *pool = pool_new(repetition->pool);
  const Session *session = open_for_event(pool, repetition);
  Store *store = store_open(pool, path);
  store_begin_run(store, describe_run(pool, session->graph, &session->options));
  run_job(&(Job){.graph = session->graph,
                 .machine = session->machine,
                 .events = session->feeds->events,
                 .batch_size = 1,
                 .deliver = store_delivered,
                 .context = store});
  store_end_run(store, (RunEnd){.status = "done"});
  pool_free(pool);

  pool = repetition->pool;
  const StoredRun again = open_run(pool, path);
  const Names nodes = db_names(pool, again.db, "SELECT DISTINCT node FROM counts");
  if (nodes.count == 0 || !same_text(counts_of(pool, again, repetition->event, nodes),
                                     counts_of(pool, repetition->run, repetition->event, nodes)))
    fail(STATUS_USAGE, "it gave other counts, so its input or the program has changed");
  repetition->again = again;
}

Display display_of(Pool *pool, StoredRun run, int64_t event, bool may_rerun) {
  Repetition repetition = {.pool = pool, .run = run, .event = event};
  sqlite3_stmt *tables = db_prepare(pool, run.db, "%s", report_file(pool, "display_tables.sql"));
  DB_BIND(tables, SQL_INT(run.run));
  bool all_stored = true;
  while (db_step(tables)) {
    add_name(pool, &repetition.tables, db_column_copy(pool, tables, 0));
    all_stored &= sqlite3_column_int(tables, 1);
  }
  if (all_stored || !may_rerun) return (Display){run, event, ""};
  Failure failure;
  if (attempt(repeat_event, &repetition, &failure))
    return (Display){repetition.again, event, "It was computed again from the run's inputs."};
  notice("run %lld: the display lacks some tables, and its event could not be computed again: %s",
         (long long)run.run, failure.message);
  return (Display){run, event, text(pool, "It could not be computed again: %s.", failure.message)};
}
