// Tables that lie in the host's memory, and come with their events already told apart.
#pragma once

#include "engine/source/files/event_index.h"

typedef struct {
  const char *problem; // NULL, or why it cannot be read: "has a null in row 3"
  Encoding encoding;
  const char *values;
} MemoryColumn;

typedef struct MemoryTable {
  const char *name;
  const char *place; // for messages
  int64_t n_rows;
  RfNames names;
  MemoryColumn *columns;
  EventIndex index; // in the order of the rows; a table without events has a single entry
} MemoryTable;

typedef struct {
  int64_t n_events;
  int64_t *numbers;
  RfNames names;
  MemoryTable *tables;
} MemoryBatch;

// As read_table_file(). The columns stay where they are.
StoredTable *read_memory_table(RfPool *pool, const MemoryTable *given, int n_wanted,
                               const WantedColumn *wanted);
