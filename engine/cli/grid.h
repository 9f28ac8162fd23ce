// Lays cells of text out in columns. In a terminal they fit its width, and nothing is left out.
#pragma once

#include "recoflow/text.h"

typedef struct {
  int indent, n_columns;
  int *widths;
  bool *numeric; // aligned to the right, and never wrapped
} Grid;

int terminal_width(FILE *stream); // 0 unless it is a terminal

Grid grid_new(RfPool *pool, int n_columns, int indent);
// Adds the next cell of a row to `cells`, and widens its column to hold it.
void grid_add(RfPool *pool, Grid *grid, RfNames *cells, const char *cell);
// Long text is wrapped, and columns that still do not fit follow in a block of their own.
void grid_print(RfPool *pool, const Grid *grid, RfNames cells);
