// `recoflow rerun`: a stored run once more, and whether it gives the same.
#include <limits.h>

#include "engine/base/log.h"
#include "engine/cli/run_options.h"
#include "engine/cli/summary.h"
#include "engine/run/caller.h"
#include "engine/tools/replay.h"

static const struct poptOption options[] = {OPTION_GROUP(resume_options, NULL), RUN_OPTION_GROUPS,
                                            OPTION_GROUP(result_options, "Results:"),
                                            POPT_TABLEEND};

typedef struct {
  const char *name, *output_hash;
  RfNames paths, hashes; // of its inputs
} Original;

static Original read_original(RfPool *pool, StoredRun run) {
  const long long number = run.run;
  static const char inputs[] =
      "SELECT %s FROM inputs WHERE run = %lld AND hash NOTNULL ORDER BY path";
  return (Original){rf_text(pool, "%s:%lld", run.path, number),
                    db_text(pool, run.db,
                            "SELECT output_hash FROM runs WHERE run = %lld AND status = 'done'",
                            number),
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
      notice("warning: %s %s", paths.items[i],
             rf_find_name(original->paths, paths.items[i]) >= 0
                 ? "has changed since the original run"
                 : "matches no input of the original run");
  }
}

static RfStatus rerun(RfPool *pool, RfNames arguments) {
  RfPool *reading = rf_pool_new(pool);
  const StoredRun run = open_run(reading, arguments.items[0]);
  const Replay replay = read_replay(pool, run);
  const Original original = read_original(pool, run);
  rf_pool_free(reading);

  const RunOptions chosen =
      with_changes(replay.options,
                   read_run_options(pool, given_options(pool, arguments), replay.options.storage,
                                    replay.options.output),
                   has_option(given_options(pool, arguments), "seed"));
  Session *session = session_open(pool, default_caller(pool), &chosen, replay.pipeline);
  const Recording recording = whole_session(session, run_writer_open(pool, chosen.output));
  const RunOutcome outcome = record_run(pool, &recording);
  const RfStatus status = print_summary(pool, &recording, &outcome);
  if (status == RF_FAILED || outcome.was_finished) return status;
  warn_of_changed_inputs(pool, run_writer_database(recording.writer), outcome.run, &original);
  if (!original.output_hash) {
    printf("\n%s did not finish, so it has no output hash to compare\n", original.name);
    return status;
  }
  if (rf_same_text(outcome.output_hash, original.output_hash)) {
    printf("\nThe output hash is the same as that of %s\n", original.name);
    return status;
  }
  printf("\nThe output hash differs from that of %s; see\n  recoflow diff %s %s:%lld\n",
         original.name, rf_shell_word(pool, original.name), rf_shell_word(pool, chosen.output),
         (long long)outcome.run);
  // Another pipeline or other events are expected to differ.
  const bool same_task = !chosen.settings.count &&
                         chosen.events.select == replay.options.events.select &&
                         chosen.events.max_events == replay.options.events.max_events;
  return same_task ? RF_FAILED : status;
}

const Command rerun_command = {
    .name = "rerun",
    .arguments = "DB[:RUN]",
    .summary = "Repeat a run from the database alone, and say whether the output is the same",
    .examples = "  recoflow rerun results/runs.db:3\n"
                "  recoflow rerun theirs.db -i MOVED_EVENTS -g MOVED_GEOMETRY -o mine.db\n",
    .min_arguments = 1,
    .max_arguments = INT_MAX,
    .options = options,
    .main = rerun};
