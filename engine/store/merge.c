#include "engine/store/merge.h"

#include "engine/base/log.h"
#include "engine/store/code.h"
#include "engine/store/column_folder.h"
#include "engine/store/copy.h"
#include "engine/store/listing.h"
#include "engine/store/resumption.h"
#include "engine/store/totals.h"

// What every shard must have in common. Runs without --shard may have read different inputs.
static const struct {
  const char *what, *expression; // of its row in `runs`
  const char *(*essence)(RfPool *pool, const char *value);
} agreements[] = {
    {"configuration", "config", config_but_limit},
    {"version of recoflow", "version", NULL},
    {"number of shards", "n_shards", NULL},
    {"set of inputs or options", "iif(n_shards, options, NULL)", options_but_paths},
    {"--storage", "storage", NULL},
    {"set of stored columns",
     "(SELECT group_concat(table_name || ' ' || node || ' ' || name || ' ' || type)"
     " FROM output_columns WHERE run = runs.run)",
     NULL},
    {"set of counts",
     "(SELECT group_concat(node || ' ' || name || ' ' || position)"
     " FROM column_counts WHERE run = runs.run)",
     NULL},
    {"choice of --no-cutflow",
     "iif(events > failed_events, EXISTS(SELECT * FROM cutflow WHERE run = runs.run), NULL)", NULL},
};
enum { CUTFLOW_AGREEMENT = COUNT_OF(agreements) - 1 };

typedef struct {
  RfPool *pool;
  const MergeOptions *options;
  Database *database;
  CopyTarget target;
  const char *agreed[COUNT_OF(agreements)], *agreed_by[COUNT_OF(agreements)];
  const char *plugins, *plugins_of; // of the first shard that recorded its code
  bool said_plugins;
  Listing listing; // of the first shard, with the hashes that any has given
  const char *listed_by;
  const char *lacking; // why the run is not whole, or NULL
} Merge;

static void check_agreement(Merge *merge, StoredRun shard, const char *name) {
  for (int i = 0; i < COUNT_OF(agreements); i++) {
    const char *value = run_text(merge->pool, shard.db, shard.run, agreements[i].expression);
    if (agreements[i].essence) value = agreements[i].essence(merge->pool, value);
    if (!value && i == CUTFLOW_AGREEMENT) continue; // a shard without events has no cutflow
    if (merge->agreed_by[i] && !rf_same_text(value, merge->agreed[i]))
      rf_fail(RF_USAGE, "%s has another %s than %s; `recoflow diff` shows how two runs differ",
              name, agreements[i].what, merge->agreed_by[i]);
    merge->agreed[i] = value;
    if (!merge->agreed_by[i]) merge->agreed_by[i] = name;
  }
}

static bool has_same_options(RfPool *pool, CopyTarget target, StoredRun shard) {
  return rf_same_text(run_text(pool, target.db, target.run, "options"),
                      run_text(pool, shard.db, shard.run, "options"));
}

// Shards divide the input among them, so each must have seen the same. Those of release 0.1.0 have
// no listing, and are known by their paths.
static void check_listing(RfPool *pool, Merge *merge, StoredRun shard, const char *name,
                          bool first) {
  if (!run_integer(shard.db, shard.run, "n_shards")) return;
  const Listing listing = load_listing(first ? merge->pool : pool, shard.db, shard.run);
  if (first) merge->listing = listing, merge->listed_by = name;
  if (!listing.count || !merge->listing.count) {
    if (!has_same_options(pool, merge->target, shard))
      rf_fail(RF_USAGE, "%s has another set of inputs or options than %s", name, merge->listed_by);
    return;
  }
  const char *difference = listing_difference(pool, merge->listing, listing);
  if (difference)
    rf_fail(RF_USAGE, "%s has another set of inputs than %s: %s; run every shard on the same files",
            name, merge->listed_by, difference);
  for (int i = 0; i < listing.count; i++)
    if (listing.files[i].hash && !merge->listing.files[i].hash)
      merge->listing.files[i].hash = rf_text(merge->pool, "%s", listing.files[i].hash);
}

// Only a warning, since each machine of a farm may have built the same source.
static void compare_plugins(Merge *merge, StoredRun shard, const char *name) {
  const char *plugins = plugins_text(merge->pool, shard.db, shard.run);
  if (!merge->plugins) merge->plugins = plugins, merge->plugins_of = name;
  if (!plugins || merge->said_plugins || rf_same_text(plugins, merge->plugins)) return;
  warning("%s has other plug-ins, or other builds of them, than %s; see the table `code`", name,
          merge->plugins_of);
  merge->said_plugins = true;
}

static void check_events_are_new(RfPool *pool, CopyTarget target, StoredRun shard,
                                 const char *name) {
  sqlite3_stmt *events =
      db_prepare(pool, shard.db, "SELECT event FROM events WHERE run = %lld", shard.run);
  sqlite3_stmt *known = db_prepare(
      pool, target.db, "SELECT 1 FROM events WHERE run = %lld AND event = ?", target.run);
  while (db_step(events)) {
    DB_BIND(known, SQL_INT(sqlite3_column_int64(events, 0)));
    if (db_step(known))
      rf_fail(RF_USAGE, "%s: event %s is repeated: an earlier shard has it too", name,
              db_column(events, 0));
  }
}

static void check_inputs_agree(RfPool *pool, CopyTarget target, StoredRun shard, const char *name) {
  sqlite3_stmt *inputs =
      db_prepare(pool, shard.db, "SELECT path, hash FROM inputs WHERE run = %lld", shard.run);
  while (db_step(inputs))
    if (db_integer(target.db, "SELECT hash <> %Q FROM inputs WHERE run = %lld AND path = %Q",
                   db_column(inputs, 1), target.run, db_column(inputs, 0)))
      rf_fail(RF_USAGE, "%s: its input %s is not the file that an earlier shard read", name,
              db_column(inputs, 0));
}

// A run without --shard is numbered by its place on the command line.
static void record_shard(RfPool *pool, const Merge *merge, StoredRun shard, const char *name,
                         int place) {
  const CopyTarget target = merge->target;
  sqlite3_stmt *row =
      db_prepare(pool, shard.db,
                 "SELECT coalesce(shard, %d), host, backend, device, status, started,"
                 " events, wall_s FROM runs WHERE run = %lld",
                 place, shard.run);
  db_step(row);
  const int64_t number = sqlite3_column_int64(row, 0);
  const char *earlier =
      db_text(pool, target.db, "SELECT path FROM shards WHERE run = %lld AND shard = %lld",
              target.run, number);
  if (earlier)
    rf_fail(RF_USAGE, "%s: shard %lld is repeated: %s is the same", name, (long long)number,
            earlier);
  if (!merge->options->partial && !rf_same_text(db_column(row, 4), "done"))
    rf_fail(RF_USAGE,
            "%s: its status is %s; finish it with `run --resume`, or merge with --partial", name,
            db_column(row, 4));
  sqlite3_reset(row);
  db_pour(row,
          db_prepare(pool, target.db, "INSERT INTO shards VALUES(%lld, ?, %Q, ?, ?, ?, ?, ?, ?, ?)",
                     target.run, name));
}

static void begin_run(RfPool *pool, Merge *merge, StoredRun first) {
  sqlite3 *db = merge->database->db;
  merge->target = copy_description(pool, db, first, false);
  const int64_t run = merge->target.run;
  if (!run_integer(db, run, "storage = 'columns'")) return;
  set_strays_aside(pool, db, run);
  int n_layouts;
  const Layout *layouts = load_layouts(merge->pool, db, run, &n_layouts);
  merge->target.columns = column_writer_new(merge->pool, db, run, n_layouts, layouts);
}

// Shards are opened one at a time, since there may be thousands.
static void add_shard(Merge *merge, const char *name, int place) {
  RfPool *pool = rf_pool_new(merge->pool);
  const StoredRun shard = open_run_beside(pool, name, merge->database);
  sqlite3 *db = merge->database->db;
  if (shard.db != db)
    db_execute(shard.db, "BEGIN"); // a shard that still runs holds still meanwhile
  check_agreement(merge, shard, name);
  compare_plugins(merge, shard, name);
  if (place == 0) begin_run(pool, merge, shard);
  const CopyTarget target = merge->target;
  check_listing(pool, merge, shard, name, place == 0);
  record_shard(pool, merge, shard, name, place);
  check_events_are_new(pool, target, shard, name);
  check_inputs_agree(pool, target, shard, name);
  const int64_t last_span = db_integer(db, "SELECT max(rowid) FROM timings");
  copy_events(pool, target, shard);
  db_execute(db, "UPDATE timings SET shard = %d WHERE rowid > %lld AND shard IS NULL", place,
             last_span);
  // Options that do not describe every part would mislead `rerun`.
  if (!merge->listed_by && !has_same_options(pool, target, shard))
    db_execute(
        db,
        "UPDATE runs SET options = NULL WHERE run = %lld; DELETE FROM input_files WHERE run = %lld",
        target.run, target.run);
  const char *own = run_text(pool, shard.db, shard.run, "config");
  if (work_limit_in(own) > work_limit_in(run_text(pool, db, target.run, "config")))
    db_execute(db, "UPDATE runs SET config = %Q WHERE run = %lld", own, target.run);
  rf_pool_free(pool);
}

// `last` must be settled first, since a shard may lie in the database that gets the merged run.
static RfNames with_run_numbers(RfPool *pool, RfNames references, const Database *written) {
  RfNames numbered = {0};
  for (int i = 0; i < references.count; i++) {
    RfPool *scratch = rf_pool_new(pool);
    const StoredRun shard = open_run_beside(scratch, references.items[i], written);
    rf_add_name(pool, &numbered, rf_text(pool, "%s:%lld", shard.path, (long long)shard.run));
    rf_pool_free(scratch);
  }
  return numbered;
}

// Why the merged run is not whole, or NULL.
static const char *what_is_lacking(RfPool *pool, CopyTarget target) {
  return db_text(pool, target.db,
                 "WITH RECURSIVE expected(shard) AS (SELECT 0 UNION ALL SELECT expected.shard + 1"
                 "  FROM expected, runs WHERE run = %lld AND expected.shard + 1 < n_shards)"
                 "SELECT 'shards missing or unfinished: ' || group_concat(shard, ', ') FROM"
                 " (SELECT shard FROM expected UNION SELECT shard FROM shards WHERE run = %lld"
                 "  EXCEPT SELECT shard FROM shards WHERE run = %lld AND status = 'done')",
                 target.run, target.run, target.run);
}

// Shards run side by side, so the run took as long as the slowest.
static void finish_run(CopyTarget target, const char *label, const char *lacking) {
  db_execute(target.db,
             "UPDATE runs SET shard = NULL, n_shards = NULL, status = %Q, message = %Q,"
             " label = coalesce(%Q, label), (started, wall_s, host, backend, device) ="
             " (SELECT min(started), max(wall_s), group_concat(DISTINCT host),"
             "  group_concat(DISTINCT backend), group_concat(DISTINCT device)"
             "  FROM shards WHERE shards.run = runs.run) WHERE run = %lld",
             lacking ? "interrupted" : "done", lacking, label, target.run);
}

static void join_shards(void *context) {
  Merge *merge = context;
  RfPool *pool = merge->pool;
  const RfNames shards = with_run_numbers(pool, merge->options->shards, merge->database);
  for (int i = 0; i < shards.count; i++) add_shard(merge, shards.items[i], i);
  merge->lacking = what_is_lacking(pool, merge->target);
  if (merge->lacking && !merge->options->partial)
    rf_fail(RF_USAGE, "%s; add them, or merge with --partial", merge->lacking);
  finish_run(merge->target, merge->options->label, merge->lacking);
  if (merge->target.columns) column_writer_finish(merge->target.columns);
}

void merge_runs(RfPool *pool, RfResult *result, const MergeOptions *options) {
  Merge merging = {.pool = pool, .options = options};
  merging.database = database_write(pool, options->output);
  database_begin(merging.database);
  RfFailure failure;
  if (!rf_attempt(join_shards, &merging, &failure)) {
    if (merging.target.columns) column_writer_discard(merging.target.columns);
    rf_fail_again(&failure);
  }
  const CopyTarget target = merging.target;
  const char *hash = total_events(pool, target.db, target.run), *lacking = merging.lacking;
  database_commit(merging.database);

  const int64_t n_events = run_integer(target.db, target.run, "events");
  const int64_t n_failed = run_integer(target.db, target.run, "failed_events");
  ADD_FACTS(result, "merge", {"run", SQL_INT(target.run)}, {"database", SQL_TEXT(options->output)},
            {"output_hash", SQL_TEXT(hash)}, {"shards", SQL_INT(options->shards.count)},
            {"events", SQL_INT(n_events)}, {"failed_events", SQL_INT(n_failed)});
  if (lacking) notice("%s; the merged run has the status interrupted", lacking);
  if (n_failed)
    result_conclude(result, RF_FAILED_EVENTS,
                    "failed events: %s; see `recoflow query %s failed_events`",
                    rf_count_text(pool, n_failed), options->output);
}
