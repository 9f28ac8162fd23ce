// `recoflow rerun`: a stored run once more, and whether it gives the same.

#include "engine/base/log.h"
#include "engine/store/code.h"
#include "engine/tools/replay.h"
#include "engine/tools/summary.h"
#include "engine/tools/tool.h"

typedef struct {
  const char *name, *output_hash;
  RfNames paths, hashes; // of its inputs
} Original;

static Original read_original(RfPool *pool, StoredRun run) {
  const long long number = run.run;
  static const char inputs[] =
      "SELECT %s FROM inputs WHERE run = %lld AND hash NOTNULL ORDER BY path";
  return (Original){rf_text(pool, "%s:%lld", run.path, number),
                    run_text(pool, run.db, number, "iif(status = 'done', output_hash, NULL)"),
                    db_names(pool, run.db, inputs, "path", number),
                    db_names(pool, run.db, inputs, "hash", number)};
}

// What the command line gives replaces what was stored, as when the files have moved.
static RunOptions with_changes(RunOptions stored, RunOptions given, bool names_seed) {
  RunOptions changed = given;
  changed.pipeline = stored.pipeline;
  changed.events = stored.events;
  changed.hash_nodes |= stored.hash_nodes;
  if (given.events.inputs.count) changed.events.inputs = given.events.inputs;
  if (given.events.geometries.count) changed.events.geometries = given.events.geometries;
  if (given.events.max_events) changed.events.max_events = given.events.max_events;
  if (given.events.select) changed.events.select = given.events.select;
  if (given.events.simulate || given.events.n_shards || given.events.renumber || names_seed)
    rf_fail(RF_USAGE, "rerun takes --simulate, --seed, --shard and --renumber from the database");
  return changed;
}

static void warn_of_changed_inputs(RfPool *pool, sqlite3 *db, long long run,
                                   const Original *original) {
  const RfNames paths = db_names(pool, db, "SELECT path FROM inputs WHERE run = %lld", run);
  for (int i = 0; i < paths.count && original->hashes.count; i++) {
    const char *hash = db_text(pool, db, "SELECT hash FROM inputs WHERE run = %lld AND path = %Q",
                               run, paths.items[i]);
    if (hash && rf_find_name(original->hashes, hash) < 0)
      warning("%s %s", paths.items[i],
              rf_find_name(original->paths, paths.items[i]) >= 0
                  ? "has changed since the original run"
                  : "matches no input of the original run");
  }
}

static void rerun(const Request *request) {
  RfPool *pool = request->pool;
  RfPool *reading = rf_pool_new(pool);
  const StoredRun run = open_run(reading, request->arguments.items[0]);
  const Replay replay = read_replay(pool, run);
  const Original original = read_original(pool, run);
  const Registry *registry = request->caller->registry;
  const char *plugin = changed_plugin(reading, run.db, run.run, registry->n_codes, registry->codes);
  if (plugin)
    warning("the plug-in %s has changed since the original run, or is not loaded", plugin);
  rf_pool_free(reading);

  const RunOptions chosen = with_changes(
      replay.options,
      read_run_options(pool, request->given, replay.options.storage, replay.options.output),
      has_option(request->given, "seed"));
  Session *session = session_open(pool, request->caller, &chosen, replay.pipeline);
  const Recording recording =
      whole_session(session, run_writer_open(pool, chosen.output, &request->caller->cancelled));
  const RunOutcome outcome = record_run(pool, &recording);
  RfResult *result = request->result;
  summarize_run(result, &recording, &outcome);
  if (result->status == RF_FAILED || outcome.was_finished) return;
  warn_of_changed_inputs(pool, run_writer_database(recording.writer), outcome.run, &original);
  const bool same = rf_same_text(outcome.output_hash, original.output_hash);
  ADD_FACTS(result, "original", {"run", SQL_TEXT(original.name)},
            {"output_hash", SQL_TEXT(original.output_hash)}, {"same", SQL_INT(same)});
  // Another pipeline or other events are expected to differ.
  const bool same_task = !chosen.settings.count &&
                         chosen.events.select == replay.options.events.select &&
                         chosen.events.max_events == replay.options.events.max_events;
  if (original.output_hash && !same && same_task) result->status = RF_FAILED;
}

const Tool rerun_tool = {"rerun", RUN_OPTIONS RESULT_OPTIONS "resume", 1, INT_MAX, rerun};
