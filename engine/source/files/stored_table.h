// What the reader of each format makes of a file: columns of which any thread can read any part.
#pragma once

#include "engine/source/files/file_cache.h"
#include "engine/source/files/values.h"

typedef struct {
  RfNames names; // what the file may call it, the preferred name first; none if it is not wanted
  RfValueType type;
  bool required;
  bool not_finite;  // is allowed
  bool identifier;  // an int64_t, or else a uint64_t
  bool beside;      // it may be a column that lies beside the table, whose name begins with '/'
  bool per_event;   // so where entries have lists, it is not repeated for their items
  bool if_readable; // it is left out where any other would be refused, and text is hashed
  bool as_found;    // a float64 of such an RfFileTable
  bool in_order;    // a text file without a header has just these columns, in their order
} WantedColumn;

typedef struct {
  const char *name; // in the file; NULL if the column is absent
  Encoding encoding;
  const char *memory;        // where its values are, if they are in no file
  bool on_gpu;               // that memory
  const FileStamp *in_place; // NULL: it is in the temporary file
  int64_t block_rows;        // 0: one block holds all rows
  int64_t *blocks;           // their offsets
  Chore *decoding;           // if not NULL, nothing may be read until it is finished
} StoredColumn;

typedef struct StoredTable {
  FileCache *cache;
  const FileStamp *file;
  RfNames names; // of all the file's columns
  int64_t n_rows;
  int n_columns;
  StoredColumn *columns; // one for each wanted column
  StoredColumn lines;    // CSV only: each row's line number, an int64_t
  // If the file has an entry for each event, with lists: a row for each entry, with those of the
  // columns `per_event` that are no lists. Other such columns are repeated for each item of the
  // lists.
  struct StoredTable *entries;
  StoredColumn lengths; // of such entries' lists, an int64_t
  // If not NULL, the last row stands for a broken end of the file, and reading it fails with this.
  const char *broken_end;
} StoredTable;

// Tables are gone through so many rows at a time.
enum { ROWS_IN_BLOCK = 1 << 16 };

static inline int block_rows(const StoredTable *table, int64_t first) {
  return table->n_rows - first < ROWS_IN_BLOCK ? (int)(table->n_rows - first) : ROWS_IN_BLOCK;
}

// A column of one block, at this offset.
StoredColumn whole_column(RfPool *pool, const char *name, Encoding encoding, int64_t offset);

// Fails with a problem of gpu_memory.h, if there is one.
void check_gpu_memory(const char *place, const char *problem);

void read_raw(const StoredTable *table, const StoredColumn *column, int64_t first, int64_t count,
              void *bytes);
// Returns how many values come before the first that the type cannot hold, as convert_values().
int64_t read_converted(const StoredTable *table, const StoredColumn *column, int64_t first,
                       int64_t count, RfValueType type, void *values);

// The bits of signed or unsigned whole numbers. Fails, naming the place, on any other value.
void read_identifiers(RfPool *pool, const StoredTable *table, const StoredColumn *column,
                      int64_t first, int64_t count, int64_t *values);
// "PATH:LINE", or the path alone for a format without lines.
const char *stored_place(RfPool *pool, const StoredTable *table, int64_t row);
// Says where a row is and why its value is no good for this type, and fails.
_Noreturn void reject_row(RfPool *pool, const StoredTable *table, const StoredColumn *column,
                          int64_t row, RfValueType type);
// Says why a value is no good for this type, and fails.
_Noreturn void reject_value(const StoredTable *table, const StoredColumn *column, int64_t row,
                            RfValueType type, const char *place);

// ---- For the formats ----

// Of a file that is yet to be read. Fails if it is empty.
StoredTable *table_of_file(RfPool *pool, FileCache *cache, const char *path, int n_wanted);

// A wanted column's position among the file's, or -1. Letter case matters only to break a tie.
int find_wanted(RfNames names, const WantedColumn *wanted);
// The same, but fails if the column is required and missing, or is there twice.
int choose_column(RfPool *pool, RfNames names, const WantedColumn *wanted, const char *place);

// Refuses a compressed file that has grown beyond reason.
void check_expansion(const FileStamp *file, double decoded_bytes);
