// Compares what two runs stored, object by object.
//
// Row numbers shift when one object goes, so an object is known by something else: its members, if
// a table of the same node lists them (as track_hits does for tracks); else its key columns; else,
// if it is only numbered, all its values.
#pragma once

#include "engine/store/database.h"

typedef struct {
  const char *table, *nodes[2];
  bool lists_members; // of another table's objects: its rows are compared, but not counted
  int64_t rows[2];    // in the events that both runs finished
  int64_t lost, gained, changed;
  // The first event whose rows differ, and how; NULL if none does.
  int64_t first_event;
  const char *first_difference;
} TableDifference;

// One for each table that both runs stored. `events` lists those that both finished, rising.
TableDifference *compare_objects(RfPool *pool, const StoredRun runs[2], sqlite3_stmt *events,
                                 int *count);
