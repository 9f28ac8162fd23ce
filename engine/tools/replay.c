#include "engine/tools/replay.h"

Replay read_replay(RfPool *pool, StoredRun run) {
  const char *origin = rf_text(pool, "%s:%lld", run.path, (long long)run.run);
  const char *config = run_text(pool, run.db, run.run, "config");
  const char *events = run_text(pool, run.db, run.run, "options");
  if (!config || !events)
    rf_fail(RF_USAGE, "%s was merged from runs on different inputs; rerun those", origin);
  RunOptions options = {
      .pipeline = run_text(pool, run.db, run.run, "pipeline"),
      .output = rf_text(pool, "%s", run.path),
      .events = parse_event_options(pool, events, rf_text(pool, "%s (options)", origin)),
      .storage = stored_as(run_text(pool, run.db, run.run, "storage")),
      .cutflow = true,
      .diagnostics = true,
      .hash_nodes =
          run_integer(run.db, run.run, "EXISTS (SELECT 1 FROM node_hashes WHERE run = runs.run)")};
  options.events.shard = (int)run_integer(run.db, run.run, "shard");
  options.events.n_shards = (int)run_integer(run.db, run.run, "n_shards");
  const Value *pipeline = parse_yaml(pool, config, rf_text(pool, "%s (config)", origin), true);
  return (Replay){options, expect_map(pipeline, "config")};
}
