#include "engine/report/display.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/report/page.h"
#include "engine/run/recording.h"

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

static const Value *pipeline_storing(Pool *pool, StoredRun run, Names tables) {
  const char *config = db_text(pool, run.db, "SELECT config FROM runs WHERE run = %lld", run.run);
  Value *change = new_value(pool, VALUE_MAP, NULL), *list = new_value(pool, VALUE_LIST, "store");
  for (int i = 0; i < tables.count; i++)
    add_item(pool, list, new_scalar(pool, tables.items[i], "store"));
  put_member(pool, change, "store", list);
  return merge_values(pool, parse_yaml(pool, config ? config : "", "its YAML", true), change,
                      false);
}

static RunOptions options_for_one_event(Pool *pool, StoredRun run, int64_t event) {
  const char *yaml = db_text(pool, run.db, "SELECT options FROM runs WHERE run = %lld", run.run);
  if (!yaml) fail(STATUS_USAGE, "the run does not say what its inputs were");
  RunOptions options = {.pipeline = "display",
                        .events = parse_event_options(pool, yaml, "its options"),
                        .machine = {.backend = "cpu", .threads = 1}};
  options.events.select = text(pool, "%lld", (long long)event);
  return options;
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

static void repeat_event(void *context) {
  Repetition *repetition = context;
  const char *path = temporary_file(repetition->pool);
  Pool *pool = pool_new(repetition->pool);
  const RunOptions options = options_for_one_event(pool, repetition->run, repetition->event);
  Session *session =
      session_open(pool, &options, pipeline_storing(pool, repetition->run, repetition->tables));
  Store *store = store_open(pool, path);
  store_begin_run(store, describe_run(pool, session->graph, &options));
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
