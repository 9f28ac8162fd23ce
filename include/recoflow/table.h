// The one data type between nodes, files and the database: typed columns with per-event offsets.
#pragma once

#include "recoflow/portable.h"
#include "recoflow/text.h"

typedef enum {
  TYPE_I8,
  TYPE_U8,
  TYPE_I16,
  TYPE_U16,
  TYPE_I32,
  TYPE_U32,
  TYPE_I64,
  TYPE_U64,
  TYPE_F32,
  TYPE_F64,
  TYPE_OPAQUE, // a struct that only kernels read; always internal
} RfValueType;

typedef struct {
  const char *name;
  RfValueType type;
  size_t size;
  const char *unit;
  const char *meaning;
} RfColumn;

// clang-format off
#define VALUE_TYPE_OF(Type) _Generic((Type *)0, \
    int8_t *: TYPE_I8, uint8_t *: TYPE_U8, int16_t *: TYPE_I16, uint16_t *: TYPE_U16, \
    int32_t *: TYPE_I32, uint32_t *: TYPE_U32, int64_t *: TYPE_I64, uint64_t *: TYPE_U64, \
    float *: TYPE_F32, double *: TYPE_F64, default: TYPE_OPAQUE)
#define COLUMN_ROW(Type, name, unit, meaning) {#name, VALUE_TYPE_OF(Type), sizeof(Type), unit, meaning},
#define COLUMN_ONE(Type, name, unit, meaning) +1 // NOLINT(bugprone-macro-parentheses)
// clang-format on

// In a RfTableType's initialiser, from the list that also made its view (recoflow/portable.h).
#define COLUMNS(LIST) \
  .columns = (const RfColumn[]){LIST(COLUMN_ROW)}, .n_columns = 0 LIST(COLUMN_ONE)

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
} RfTableType;

// Bit i stands for column i.
__extension__ typedef unsigned __int128 RfColumnSet;
enum { MAX_COLUMNS = 128 };

// Any table. A typed view has the same layout, cut after its last column. An absent column is NULL.
typedef struct {
  Rows rows;
  void *columns[MAX_COLUMNS];
} RfTable;

static inline RfColumnSet column_bit(int column) { return (RfColumnSet)1 << column; }
static inline bool has_column(RfColumnSet set, int column) { return (set >> column) & 1; }

#define FOR_COLUMNS(column, type, set) \
  for (int column = 0; (column) < (type)->n_columns; (column)++) \
    if (has_column(set, column))

int rf_find_column(const RfTableType *type, const char *name);         // -1 if absent
RfColumnSet rf_column_set(const RfTableType *type, const char *names); // "*" is all, NULL none
RfColumnSet rf_public_columns(const RfTableType *type);
RfNames rf_column_names(RfPool *pool, const RfTableType *type, RfColumnSet set);

void rf_table_from_view(RfTable *table, const RfTableType *type, const void *view);
void rf_table_to_view(const RfTable *table, const RfTableType *type, void *view);

// Fills a view with zeroed host columns, and NULL for those not listed.
void rf_allocate_view(RfPool *pool, const RfTableType *type, const char *columns, int32_t n_rows,
                      void *view);

size_t rf_value_size(RfValueType type);
bool rf_is_real(RfValueType type);
double rf_real_at(RfValueType type, const void *values, int64_t row);
int64_t rf_integer_at(RfValueType type, const void *values, int64_t row); // uint64_t wraps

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
  const char *file;     // if not NULL, the name to look for in place of `name`
  const char *aliases;  // "column=name_in_the_file ..."
  // If not NULL, an int32_t column that is not read but holds each row's number within its event
  // in the file. It is present only when YAML picks rows; otherwise that number is the row's own.
  const char *row_column;
} RfFileTable;

static inline const char *file_name_of(const RfFileTable *table) {
  return table->file ? table->file : table->name;
}
const char *rf_name_in_file(RfPool *pool, const RfFileTable *table, const char *column);
