// Users know a cell by any identifier of up to 64 bits. Both calorimeter chains number the cells
// from 0 by rising identifier, so the order of the geometry's rows changes no result.
#pragma once

#include "kernels/cells/numbering.h"
#include "recoflow/module.h"

typedef struct {
  RfIdentifiers identifiers;
  const RfFileTable *geometry;
  const int32_t *rows;         // each cell's row in the geometry; NULL if that is its number
  const int32_t *cells_by_row; // the reverse
  CellLookup lookup;
} CellNumbers;

// For a source's prepare(). Fills the view with the geometry, in the order of the cells' numbers,
// and publishes the identifiers. Without a column `cell` they are the rows.
CellNumbers read_cells(RfSetup *setup, const RfFileTable *geometry, RfViewAt view);

// The user's name for a cell, for messages.
const char *cell_name(RfPool *pool, const CellNumbers *numbers, int32_t cell);
// Refuses a cell's row of the geometry with "cell NAME" and this.
_Noreturn void reject_cell(RfSetup *setup, const CellNumbers *numbers, int32_t cell,
                           const char *format, ...) PRINTF_LIKE(4);

// The number of the cell in a row of another table that prepare() reads; `what` names its column.
int32_t cell_in_table(RfSetup *setup, const CellNumbers *numbers, const RfFileTable *table,
                      int32_t row, const char *what, int64_t identifier);

// For load(). Where cells are not their own numbers, their columns are left to the next function.
static inline bool has_own_identifiers(const CellNumbers *numbers) {
  return numbers->identifiers.values;
}
// Checks a column of cells that was loaded, or else fills it with their numbers.
void load_cell_numbers(RfLoad *load, const CellNumbers *numbers, const RfFileTable *table,
                       const char *column, Rows rows, int32_t *cells);
// Fills the column for events that have none, and in its place a row for each of the geometry's.
void load_dense_numbers(RfLoad *load, const CellNumbers *numbers, const RfFileTable *table,
                        Rows rows, int32_t *cells);
