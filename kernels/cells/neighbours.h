// Which cells of a calorimeter adjoin which.
#pragma once

#include "recoflow/portable.h"

enum { MAX_NEIGHBOUR_KINDS = 16 };

// Cell c has entries starts[c] to starts[c + 1] - 1, by rising neighbour, each neighbour once.
// A neighbour need not list the cell in turn.
typedef struct {
  int32_t n_cells, n_entries;
  const int32_t *starts;
  const int32_t *cells;  // the neighbour
  const uint16_t *kinds; // bit k is set if it is a neighbour of kind k
} Neighbours;
