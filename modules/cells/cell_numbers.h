// Both calorimeter chains number a cell by its row in the geometry. These refuse other numbers.
#pragma once

#include "recoflow/module.h"

#define NOT_IN_GEOMETRY "is not in the geometry, whose cells are 0 to %d"

// For the geometry's own column `cell`, which must be 0, 1, 2, ...
static inline void check_cell_numbers(RfSetup *setup, const RfFileTable *table, const int32_t *cell,
                                      int32_t count) {
  for (int32_t row = 0; row < count; row++)
    if (cell[row] != row)
      rf_setup_reject_row(setup, table, row,
                          "cell is %d where %d is due: list the cells in order, from 0", cell[row],
                          row);
}

// For the cell in a row of another table that prepare() reads.
static inline void check_cell_in_table(RfSetup *setup, const RfFileTable *table, int32_t row,
                                       int32_t cell, int32_t n_cells) {
  if (cell < 0 || cell >= n_cells)
    rf_setup_reject_row(setup, table, row, "cell %d " NOT_IN_GEOMETRY, cell, n_cells - 1);
}

// For the cell in a row of an event, in load().
static inline void check_cell_in_event(RfLoad *load, const RfFileTable *table, int32_t event,
                                       int32_t row, int32_t cell, int32_t n_cells) {
  if (cell < 0 || cell >= n_cells)
    rf_load_reject(load, table, event, row, "cell %d " NOT_IN_GEOMETRY, cell, n_cells - 1);
}
