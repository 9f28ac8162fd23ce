// Copies a run from one database into another, or adds it to a run that is being merged there.
#pragma once

#include "engine/store/column_writer.h"
#include "engine/store/database.h"

typedef struct {
  sqlite3 *db; // in a transaction
  int64_t run;
  bool unpack;           // all tables become plain ones
  ColumnWriter *columns; // the caller's, for a run that stays in columns
} CopyTarget;

// Appends a run with the source's row of `runs`, graph, cuts and layouts, but no events.
CopyTarget copy_description(RfPool *pool, sqlite3 *db, StoredRun source, bool unpack);

// Adds the source's events with all that they hold, its inputs, code, timings, figures and sums.
void copy_events(RfPool *pool, CopyTarget target, StoredRun source);

// Adds the source's rows of a table that has a `run` column.
void copy_table(RfPool *pool, CopyTarget target, StoredRun source, const char *table);
