// The geometry table `neighbours` of both calorimeter chains, and per-cell lists made from it.
#pragma once

#include "modules/cells/cell_numbers.h"
#include "recoflow/cells.h"

#define NEIGHBOUR_COLUMNS(COLUMN) \
  COLUMN(int64_t, cell, "", "The cell from which the link starts") \
  COLUMN(int64_t, neighbour, "", "The cell to which it leads") \
  COLUMN(int64_t, offset, "", "In place of `neighbour`: neighbour minus cell") \
  COLUMN(uint8_t, kind, "", "The direction of the link, as the chain numbers them")

VIEW(NeighbourTable, NEIGHBOUR_COLUMNS);

extern const RfFileTable neighbours_file;

// prepare() only. Reads and checks the table; its rows may be in any order. Kinds are 0 to
// n_kinds - 1. The lists are in host memory.
Neighbours read_neighbours(RfSetup *setup, const CellNumbers *numbers, int n_kinds);

// The neighbours that have any of these kinds (a mask of bits).
Neighbours select_neighbours(RfPool *pool, const Neighbours *all, uint32_t kinds);

// For each cell, the cells that list it, with the kinds under which they do.
Neighbours reverse_neighbours(RfPool *pool, const Neighbours *forward);
