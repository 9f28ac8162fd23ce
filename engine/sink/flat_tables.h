// A batch's stored tables with the database's columns, each in one piece. Columns stay where the
// download put them, unless the batch was halved, a filter left gaps or the rows must be sorted.
#pragma once

#include "engine/run/batch.h"
#include "engine/store/layout.h"

typedef struct {
  Machine *machine;
  Batch *batch; // which owns all that is made
  int thread;
} Flattener;

typedef struct {
  Layout layout;
  Rows rows;
  int64_t *events;      // of each row
  const void **columns; // by field
} FlatTable;

// By stored table. On the host an event's rows are in the order of their key.
const FlatTable *flatten_tables(const Flattener *flattener);

// Zeroed host memory, which the GPU can read too if the tables are there.
void *shared_memory(const Flattener *flattener, size_t bytes);
