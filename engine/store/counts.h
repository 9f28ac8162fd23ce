// Events' counts. They are rows of `counts`, but in a run stored as columns: there an event's are
// one blob in column_events, and column_counts has their names and totals.
#pragma once

#include "engine/base/record.h"
#include "engine/store/sql.h"

// For a run stored as columns. The first fails if a resumed run had other counts.
void save_count_names(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record);
void add_count_totals(RfPool *pool, sqlite3 *db, int64_t run, const RunRecord *record,
                      const int64_t *sums);
// The clause that makes an INSERT into column_counts add to the total there.
#define ADDING_TOTALS \
  "ON CONFLICT(run, node, name) DO UPDATE SET" \
  " total = coalesce(total + excluded.total, total, excluded.total)"

// SQL for rows (node, name, value) that add up to a run's totals, whatever its storage and on any
// connection. `run` is SQL too.
const char *count_summands(RfPool *pool, const char *run);

// SQL for the blobs as rows of `counts`, with a schema for each %s. It needs add_count_function().
#define UNPACKED_COUNTS \
  "SELECT run, event, node, name, count_at(counts, position) AS value" \
  " FROM %s.column_events CROSS JOIN %s.column_counts USING(run)"
void add_count_function(sqlite3 *db);
