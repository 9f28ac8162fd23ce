// Reads the blocks that the catalogue lists. A missing, cut or damaged file fails with its name.
#pragma once

#include "engine/store/arrow_file.h"

// What load_block() takes of column_blocks.
#define BLOCK_COLUMNS "file, start, bytes, rows, hash"

typedef struct {
  int64_t event, first, count;
} EventRows;

// Starts zeroed, with a pool of its own.
typedef struct {
  RfPool *pool;
  const char *folder; // NULL unless it holds a block
  int64_t file;
  ArrowBlock block;
  char *bytes;
  size_t *places; // as arrow_places() gives them
  int n_events;
  EventRows *events; // by rising number
} LoadedBlock;

// Returns the table's folder, once its files are found with the sizes that the catalogue has.
const char *check_column_files(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout);
void check_file_size(const char *path, int64_t least, int64_t most);

// `row` begins with BLOCK_COLUMNS, here and below.
ArrowBlock block_in_row(sqlite3_stmt *row);
// Does nothing if that block is the loaded one.
void load_block(LoadedBlock *loaded, const char *folder, const Layout *layout, sqlite3_stmt *row);
EventRows rows_in_block(const LoadedBlock *loaded, int64_t event);
