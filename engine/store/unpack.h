// One event's rows of a packed table (see output.h) or an Arrow block, in the order of their key.
#pragma once

#include "engine/store/column_reader.h"

typedef struct {
  RfPool *pool; // its own: each unpacking clears it
  const Layout *layout;
  int64_t event;
  int32_t n_rows;
  void **values;        // by field
  const int32_t *order; // NULL if the rows were stored in order
} UnpackedEvent;

// `place` is on a row of (event, rows, block, start). *blob is opened or moved as need be.
void unpack_event(UnpackedEvent *unpacked, const Layout *layout, sqlite3_stmt *place,
                  sqlite3_blob **blob);

// The values stay in the block.
void unpack_from_block(UnpackedEvent *unpacked, const Layout *layout, const LoadedBlock *block,
                       int64_t event);

SqlValue unpacked_value(const UnpackedEvent *unpacked, int field, int32_t row);

// The number of rows whose first key, an integer, is below `key` (or at most `key`).
int32_t rows_below(const UnpackedEvent *unpacked, int64_t key, bool or_equal);
