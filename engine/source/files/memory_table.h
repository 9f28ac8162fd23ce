// Tables that lie in the host's memory.
#pragma once

#include "engine/source/files/event_index.h"

typedef struct {
  const char *problem; // NULL, or why it cannot be read: "has a null (row 3)"
  bool nulls_are_nan;  // so it can be read after all where NaN is allowed
  Encoding encoding;
  const char *values;
  bool on_gpu;
  const int64_t *lengths; // if it has a list in each row
  int64_t n_values;
} MemoryColumn;

typedef struct MemoryTable {
  const char *name;
  const char *place; // for messages
  int64_t first_row; // likewise, if it is a piece of a file
  int64_t n_rows;
  RfNames names;
  MemoryColumn *columns;
  const EventIndex *index; // in the order of the rows; NULL if its columns tell the events apart
} MemoryTable;

// A table that the host gave in place of a file.
typedef struct {
  const char *source; // NULL is any
  const MemoryTable *content;
  bool used;
} GivenTable;

typedef struct GivenTables {
  int count;
  GivenTable *items;
} GivenTables;

// The source's own, or else one for any source, which is then marked as used; or NULL.
const MemoryTable *use_given(GivenTables given, const char *source, const char *name);

typedef struct {
  int64_t n_events;
  int64_t *numbers;
  RfNames names;
  MemoryTable *tables;
} MemoryBatch;

// As read_table_file(). The columns stay where they are.
StoredTable *read_memory_table(RfPool *pool, const MemoryTable *given, int n_wanted,
                               const WantedColumn *wanted);
