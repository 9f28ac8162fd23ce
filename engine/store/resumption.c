#include "engine/store/resumption.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "engine/base/log.h"
#include "engine/store/listing.h"

// We wrote this YAML, so a key of its outermost map, and nothing else, starts a line with a letter.
static const char *without_keys(RfPool *pool, const char *yaml, const char *keys) {
  if (!yaml) return NULL;
  char *kept = NEW(pool, char, strlen(yaml) + 1), *end = kept;
  bool dropping = false;
  for (size_t length; *yaml; yaml += length) {
    length = strcspn(yaml, "\n");
    length += yaml[length] != '\0';
    if (isalpha((unsigned char)*yaml))
      dropping = rf_has_word(keys, rf_text(pool, "%.*s", (int)strcspn(yaml, ":"), yaml));
    if (!dropping) end = mempcpy(end, yaml, length);
  }
  return kept;
}

const char *options_but_paths(RfPool *pool, const char *options) {
  return without_keys(pool, options, "input geometry");
}

const char *config_but_limit(RfPool *pool, const char *config) {
  return without_keys(pool, config, "work_limit");
}

int64_t work_limit_in(const char *config) {
  static const char key[] = "work_limit: ";
  for (const char *at = config; at && (at = strstr(at, key)); at++)
    if (at == config || at[-1] == '\n') return strtoll(at + strlen(key), NULL, 10);
  return 0;
}

typedef struct {
  int64_t run;
  bool done, same_paths;
} Similar;

// SQL for the runs that have the wanted one's storage and shard.
static const char *candidates(RfPool *pool, const Wanted *wanted) {
  const RunRecord *record = wanted->record;
  return rf_text(pool,
                 "runs WHERE storage = '%s' AND coalesce(shard, 0) = %d"
                 " AND coalesce(n_shards, 0) = %d AND run IN (%s)",
                 storage_name(record->storage), record->shard, record->n_shards,
                 wanted->among ? wanted->among : "runs.run");
}

// The latest first.
static const Similar *similar_runs(RfPool *pool, sqlite3 *db, const Wanted *wanted, int *count) {
  const RunRecord *record = wanted->record;
  sqlite3_stmt *runs = db_prepare(
      pool, db,
      "SELECT run, status = 'done', config, options FROM %s AND version = %Q ORDER BY run DESC",
      candidates(pool, wanted), RECOFLOW_VERSION);
  const char *config = config_but_limit(pool, record->config);
  const char *options = options_but_paths(pool, record->options);
  RfPool *scratch = rf_pool_new(pool);
  Similar *similar = NULL;
  for (*count = 0; db_step(runs); rf_pool_clear(scratch))
    if (rf_same_text(config_but_limit(scratch, db_column(runs, 2)), config) &&
        work_limit_in(db_column(runs, 2)) <= work_limit_in(record->config) &&
        rf_same_text(options_but_paths(scratch, db_column(runs, 3)), options))
      *APPEND(pool, similar, *count) =
          (Similar){sqlite3_column_int64(runs, 0), sqlite3_column_int(runs, 1),
                    rf_same_text(db_column(runs, 3), record->options)};
  return similar;
}

// Each version resolves a pipeline to YAML of its own, so here only the name can tell.
static void tell_of_other_version(RfPool *pool, sqlite3 *db, const Wanted *wanted) {
  sqlite3_stmt *runs = db_prepare(
      pool, db,
      "SELECT run, version, options FROM %s AND version <> %Q AND pipeline = %Q ORDER BY run DESC",
      candidates(pool, wanted), RECOFLOW_VERSION, wanted->record->pipeline);
  const char *options = options_but_paths(pool, wanted->record->options);
  while (db_step(runs))
    if (rf_same_text(options_but_paths(pool, db_column(runs, 2)), options)) {
      notice("run %s was begun by recoflow %s, and this is %s, so a new run begins",
             db_column(runs, 0), rf_printable(pool, db_column(runs, 1)), RECOFLOW_VERSION);
      break;
    }
  sqlite3_reset(runs);
}

bool may_resume(RfPool *pool, sqlite3 *db, const Wanted *wanted) {
  int count;
  similar_runs(pool, db, wanted, &count);
  if (count == 0) tell_of_other_version(pool, db, wanted);
  return count > 0;
}

// Files' names and the order of the options also decide the events' numbers.
static const char *event_difference(RfPool *pool, sqlite3 *db, Similar similar,
                                    const Wanted *wanted) {
  sqlite3_stmt *stored =
      db_prepare(pool, db, "SELECT event FROM events WHERE run = %lld ORDER BY event", similar.run);
  const char *difference = NULL;
  int64_t n_stored = 0;
  for (int64_t at = 0; db_step(stored); n_stored++) {
    const int64_t event = sqlite3_column_int64(stored, 0);
    while (at < wanted->n_events && wanted->events[at] < event) at++;
    if (!difference && (at == wanted->n_events || wanted->events[at] != event))
      difference = rf_text(pool, "event %lld is gone", (long long)event);
  }
  if (!difference && similar.done && n_stored < wanted->n_events) return "an event is new";
  return difference;
}

// Whether the files that the run opened are where they were, and as they were.
static const char *opened_difference(RfPool *pool, sqlite3 *db, int64_t run, Listing now) {
  sqlite3_stmt *opened =
      db_prepare(pool, db,
                 "SELECT path, hash, bytes FROM inputs LEFT JOIN input_files USING (run, path)"
                 " WHERE run = %lld",
                 run);
  const char *difference = NULL;
  while (db_step(opened)) {
    const char *path = db_column(opened, 0), *hash = db_column(opened, 1);
    const ListedFile *file = now.files;
    while (file < now.files + now.count && !rf_same_text(file->path, path)) file++;
    if (difference) continue;
    if (file == now.files + now.count || !file->hash)
      difference = rf_text(pool, "%s is gone", path);
    else if ((hash && !rf_same_text(hash, file->hash)) ||
             (db_column(opened, 2) && sqlite3_column_int64(opened, 2) != file->bytes))
      difference = rf_text(pool, "%s has changed", path);
  }
  return difference;
}

// A run that was killed early may lack hashes, and then a copy cannot be told from another file.
static const char *unproven_copy(RfPool *pool, Listing before, Listing now) {
  for (int i = 0; i < now.count; i++)
    if (now.files[i].hash && !before.files[i].hash &&
        !rf_same_text(now.files[i].path, before.files[i].path))
      return rf_text(pool, "%s was not hashed", before.files[i].path);
  return NULL;
}

static const char *input_difference(RfPool *pool, sqlite3 *db, Similar similar,
                                    const Wanted *wanted) {
  const Listing before = load_listing(pool, db, similar.run), now = wanted->record->listing;
  // An unfinished run takes in further files. Shards cannot, since files would move between them.
  const bool may_grow = !similar.done && !wanted->record->n_shards;
  const char *difference;
  if (similar.same_paths && (may_grow || before.count == 0))
    difference = opened_difference(pool, db, similar.run, now);
  else if (!(difference = listing_difference(pool, before, now)))
    difference = unproven_copy(pool, before, now);
  return difference ? difference : event_difference(pool, db, similar, wanted);
}

int64_t claim_resumable(RfPool *pool, Database *database, const Wanted *wanted) {
  int count;
  const Similar *similar = similar_runs(pool, database->db, wanted, &count);
  const char *why_not = NULL;
  for (int i = 0; i < count; i++) {
    const long long run = similar[i].run;
    RfPool *scratch = rf_pool_new(pool);
    const char *difference = input_difference(scratch, database->db, similar[i], wanted);
    if (difference && similar[i].same_paths)
      rf_fail(RF_USAGE, "%s since run %lld began; run again without --resume", difference, run);
    if (difference && !why_not)
      why_not = rf_text(pool, "run %lld had other inputs (%s)", run, difference);
    rf_pool_free(scratch);
    if (difference) continue;
    if (is_finished(database->db, run) || database_claim_run(database, run)) return run;
  }
  if (why_not) notice("%s, so a new run begins", why_not);
  return 0;
}
