// What is summed over a run's events: cutflows, metrics and the output hash. The sums are integers,
// so batches, resumed runs and shards add up exactly.
#pragma once

#include "engine/base/record.h"
#include "engine/store/sql.h"

// The clause that makes an INSERT into cutflow or a table of metrics add to the sums there.
const char *adding_sums(RfPool *pool, sqlite3 *db, const char *table);

void add_cutflows(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record,
                  const int64_t *sums);
void add_metrics(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record,
                 const int64_t *tallies);
// Derives values and errors from the sums.
void update_metrics(RfPool *pool, sqlite3 *db, int64_t run);

// Sets the run's numbers of events and its output hash from its stored events; returns the hash.
const char *total_events(RfPool *pool, sqlite3 *db, int64_t run);
