#include "engine/tools/replay.h"

static const char *field_of(RfPool *pool, StoredRun run, const char *column) {
  return db_text(pool, run.db, "SELECT \"%w\" FROM runs WHERE run = %lld", column,
                 (long long)run.run);
}

static int64_t number_of(StoredRun run, const char *expression) {
  return db_integer(run.db, "SELECT %s FROM runs WHERE run = %lld", expression, (long long)run.run);
}

Replay read_replay(RfPool *pool, StoredRun run) {
  const char *origin = rf_text(pool, "%s:%lld", run.path, (long long)run.run);
  const char *config = field_of(pool, run, "config"), *events = field_of(pool, run, "options");
  if (!config || !events)
    rf_fail(RF_USAGE, "%s was merged from runs on different inputs; rerun those", origin);
  RunOptions options = {
      .pipeline = field_of(pool, run, "pipeline"),
      .output = rf_text(pool, "%s", run.path),
      .events = parse_event_options(pool, events, rf_text(pool, "%s (options)", origin)),
      .storage = stored_as(field_of(pool, run, "storage")),
      .cutflow = true,
      .diagnostics = true,
      .hash_nodes = number_of(run, "EXISTS (SELECT 1 FROM node_hashes WHERE run = runs.run)")};
  options.events.shard = (int)number_of(run, "shard");
  options.events.n_shards = (int)number_of(run, "n_shards");
  const Value *pipeline = parse_yaml(pool, config, rf_text(pool, "%s (config)", origin), true);
  return (Replay){options, expect_map(pipeline, "config")};
}
