// Which stored run is the one that is about to be made, so that --resume may go on with it.
#pragma once

#include "engine/base/record.h"
#include "engine/store/database.h"

// The parts of a run's YAML that two halves of it must share. They may differ in where their files
// lie and in their work_limit, since neither changes an event's output.
const char *options_but_paths(RfPool *pool, const char *options);
const char *config_but_limit(RfPool *pool, const char *config);
int64_t work_limit_in(const char *config);

static inline bool is_finished(sqlite3 *db, int64_t run) {
  return run_integer(db, run, "status = 'done' AND NOT failed_events");
}

typedef struct {
  const RunRecord *record;
  int64_t n_events;
  const int64_t *events; // their numbers, rising
  const char *among;     // the runs that may be it, as an SQL list or query; NULL is all
} Wanted;

// Whether any run is like it in all but its input files. If another version of recoflow is the
// reason why none is, a notice says so.
bool may_resume(RfPool *pool, sqlite3 *db, const Wanted *wanted);

// The latest such run that has these inputs and that no live process is writing, or 0. The record's
// listing must have the hashes of the files that are opened. Fails if the files at a similar run's
// own paths have changed.
int64_t claim_resumable(RfPool *pool, Database *database, const Wanted *wanted);
