// Compares every node's output between two sessions of one pipeline on the same events.
#pragma once

#include "engine/run/job.h"

typedef struct {
  const Session *reference, *tested; // both opened with hash_nodes
  int n_sizes;
  const int *batch_sizes; // of the tested session
} Comparison;

// Returns the number of values compared for each batch size. At the first difference it fails,
// naming the node, table, column, event and row.
int64_t compare_sessions(RfPool *pool, const Comparison *comparison);
