// One file, read as the table that a source asked for: its names, scales and filters applied.
#pragma once

#include "engine/source/files/marks.h"
#include "engine/source/files/memory_table.h"

typedef struct {
  const TableRequest *request;
  InputFile input;
  RfColumnSet columns;
  EventIndex index;    // a table without events has a single entry
  Marks marks;         // of all its events
  StoredTable *stored; // its first columns are those of the table's type
  double *scales;
} TableFile;

// All rows of a file without an `event` column are of event `number`.
TableFile *open_table_file(RfPool *pool, Readers readers, FileCache *cache,
                           const TableRequest *request, const char *path, int64_t number);

// The same for a table in memory. If that comes with an index, the events keep its order.
TableFile *open_memory_table(RfPool *pool, const TableRequest *request, const MemoryTable *given);

Marks marks_of(const TableFile *file, const EventRows *event);

// Fails on a value that is not finite or does not fit the column's type.
void table_file_read(const TableFile *file, const EventRows *event, int column, RfValueType type,
                     void *values);
const char *table_file_place(RfPool *pool, const TableFile *file, const EventRows *event,
                             int64_t row);
