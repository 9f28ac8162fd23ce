// Turns the lines of a text table into values, a block of rows at a time.
#pragma once

#include "engine/source/files/csv_header.h"

enum { CSV_BLOCK_ROWS = 1 << 14 };

// A wanted column that the file has.
typedef struct {
  WantedColumn wanted;
  StoredColumn *column;
  int field;
  bool is_unsigned; // an identifier was too large for an int64_t
  char *block;
} Target;

typedef struct {
  RfPool *pool; // for messages
  const char *path;
  const Header *header;
  CsvReader *reader;
  int n_targets;
  Target *targets;
  int64_t *lines;     // the block of line numbers
  int64_t n_rows;     // so far; the next has the place n_rows % CSV_BLOCK_ROWS in the blocks
  char mark;          // the decimal mark, from the first number that has one
  const char *marked; // that number
  int64_t marked_line;
  bool mark_is_certain;
} Decoder;

// For the same columns as `model`, with blocks of its own.
Decoder *decoder_new(RfPool *pool, const Decoder *model, CsvReader *reader);
// Adds the reader's current line to the blocks.
void decode_row(Decoder *decoder);
// After the last row: fails if what was taken for a decimal mark may be none.
void check_mark(const Decoder *decoder);
// NaN, an infinity or an empty field, for a real type.
bool parse_not_finite(const char *field, RfValueType type, void *value);
