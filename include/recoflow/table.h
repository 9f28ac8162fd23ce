// The one data type between nodes, files and the database: typed columns with per-event offsets.
#pragma once

#include "recoflow/text.h"
#include "recoflow/view.h"

// In an RfTableType's initialiser, from a list of COLUMN(type, name, unit, meaning).
#define COLUMNS(LIST) \
  .columns = (const RfColumn[]){LIST(COLUMN_ROW)}, .n_columns = 0 LIST(COLUMN_ONE)

// A table's catalogue: the columns that it may have, in their order. Those that modules add follow
// them. Tables are the same if their names are, so a catalogue may be `static` in a header.
// Lists of columns are their names separated by spaces, here and in the module interface.
typedef struct {
  const char *name; // of the database table too
  const char *meaning;
  const RfColumn *columns;
  int n_columns;
  // What tells an event's rows apart in the database: either columns that are unique together,
  // or a name for the row's number within its event, which then needs no column.
  const char *key;
  const char *row_name;
  const char *nullable; // integer columns in which -1 is stored as NULL, as NaN is in the others
  // Columns that may depend on the batch or the back end, such as row numbers within the batch.
  // They are never stored, hashed or compared. "*" is all.
  const char *internal;
  // int64_t columns that an earlier release had as int32_t. They keep their hash where they fit.
  const char *widened;
  // int32_t columns that count among the source's RfIdentifiers, if it publishes any. Kernels see
  // those numbers, and results have the identifiers in their place.
  const char *identified;
} RfTableType;

// A constant: what the user calls the things that a source numbers from 0, such as its cells.
typedef struct {
  int32_t count;
  const int64_t *values; // on the host; NULL if they are 0, 1, 2, ... themselves
  bool is_unsigned;
} RfIdentifiers;

// For a port that reads or annotates a table whose catalogue is elsewhere, or any table at all.
#define TABLE_NAMED(table) (&(const RfTableType){.name = (table), .meaning = "The input's table"})
#define ANY_TABLE TABLE_NAMED("any")

// Bit i stands for column i.
__extension__ typedef unsigned __int128 RfColumnSet;
enum { MAX_COLUMNS = 128, COLUMN_NAME_SIZE = 64 };

// Any table, with its columns in the order of its type. An absent column is NULL.
typedef struct {
  Rows rows;
  void *columns[MAX_COLUMNS];
  RfColumnSet unsigned_in_file; // of a geometry or conditions table
} RfTable;

static inline RfColumnSet column_bit(int column) { return (RfColumnSet)1 << column; }
static inline bool has_column(RfColumnSet set, int column) { return (set >> column) & 1; }

#define FOR_COLUMNS(column, type, set) \
  for (int column = 0; (column) < (type)->n_columns; (column)++) \
    if (has_column(set, column))

int rf_find_column(const RfTableType *type, const char *name);         // -1 if absent
RfColumnSet rf_column_set(const RfTableType *type, const char *names); // "*" is all, NULL none
// The same, but for a name that the table lacks: that goes to `unknown`, which is otherwise empty.
RfColumnSet rf_known_columns(const RfTableType *type, const char *names,
                             char unknown[COLUMN_NAME_SIZE]);
// The column of this name and type, or -1.
int rf_bind_column(const RfTableType *type, const RfColumn *listed);
RfColumnSet rf_public_columns(const RfTableType *type);
RfNames rf_column_names(RfPool *pool, const RfTableType *type, RfColumnSet set);

// A view's members, by their position in its list.
static inline Rows *view_rows(RfViewAt view) { return view.address; }
static inline void *view_column(RfViewAt view, int position) {
  void *values;
  memcpy(&values, (void **)(view_rows(view) + 1) + position, sizeof values);
  return values;
}
static inline void set_view_column(RfViewAt view, int position, const void *values) {
  memcpy((void **)(view_rows(view) + 1) + position, &values, sizeof values);
}

// These take AS(View, &view), for any view whose columns are all in the type.
void rf_table_from_view(RfTable *table, const RfTableType *type, RfViewAt view);
void rf_table_to_view(const RfTable *table, const RfTableType *type, RfViewAt view);

// Fills a view with zeroed host columns, and NULL for those not listed.
void rf_allocate_view(RfPool *pool, const RfTableType *type, const char *columns, int32_t n_rows,
                      RfViewAt view);

size_t rf_value_size(RfValueType type);

// A table of a data set: NAME.csv, NAME.csv.gz or NAME.npz. Columns are found by name.
typedef enum {
  FILE_EVENTS,     // in the inputs, with an `event` column or as one file per event
  FILE_GEOMETRY,   // in the geometry folder
  FILE_CONDITIONS, // without events, in the inputs or else in the geometry folder
} RfFileKind;

typedef struct {
  const char *name;
  RfFileKind kind;
  const RfTableType *type;
  const char *required; // the other columns are read if the file has them
  bool optional;        // the whole table may be missing
  // If not NULL, the name to look for in place of `name`. If it ends in .txt the file needs no
  // header, and then has the type's columns in their order.
  const char *file;
  const char *aliases; // "column=name_in_the_file ..."
  // If not NULL, an int32_t column that is not read but holds each row's number within its event
  // in the file. It is present only when YAML picks rows; otherwise that number is the row's own.
  const char *row_column;
  // Columns in which a file may have anything from -2^63 to 2^64 - 1. An int64_t keeps the bits.
  const char *identifiers;
  // Real columns in which a file may have NaN, an infinity or an empty field.
  const char *not_finite;
  // It has one column, and may also be NAME.bin. For a table without events that column is the
  // file's bytes, as uint8_t. Otherwise it is the 32-bit words of a file of read-out buffers, in
  // which an event is a count and then, for each buffer, its board, its length and its bytes.
  bool binary;
  // Its columns are those that the file was found to have. A float64 one also takes True and False,
  // and refuses a whole number that it would round.
  bool as_found;
} RfFileTable;

static inline const char *file_name_of(const RfFileTable *table) {
  return table->file ? table->file : table->name;
}
const char *rf_name_in_file(RfPool *pool, const RfFileTable *table, const char *column);
