// One file, read as the table that a source asked for: its names, scales and filters applied.
#pragma once

#include "engine/source/files/marks.h"
#include "engine/source/files/memory_table.h"

typedef struct TableFile {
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
TableFile *open_memory_table(RfPool *pool, const TableRequest *request, const MemoryTable *given,
                             int threads);

// One event's rows. `file` is NULL if the table is missing.
typedef struct FileRows {
  const TableFile *file;
  EventRows rows;
} FileRows;

Marks marks_of(const TableFile *file, const EventRows *event);

// The type that a column's values are checked against: unsigned identifiers may use all 64 bits.
RfValueType checked_type(const TableFile *file, int column, RfValueType type);
bool must_be_finite(const TableFile *file, int column);
bool must_be_exact(const TableFile *file, int column); // whole numbers that become float64

// Reads rows, of any events. Returns how many come before the first value that is not finite or
// does not fit the type.
int64_t table_file_read_rows(const TableFile *file, int64_t first, int64_t count, int column,
                             RfValueType type, void *values);
// Fails, saying where that row of an event is and what is wrong with it.
_Noreturn void table_file_reject(const TableFile *file, const EventRows *event, int64_t row,
                                 int column, RfValueType type);
// Both, for one event.
void table_file_read(const TableFile *file, const EventRows *event, int column, RfValueType type,
                     void *values);
const char *table_file_place(RfPool *pool, const TableFile *file, const EventRows *event,
                             int64_t row);
