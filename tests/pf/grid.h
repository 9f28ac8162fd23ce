// Small calorimeters for tests, in the folder `grid`. Their cells are in the endcap's depths from 2
// on, where cms-pf-hcal keeps rechits from 0.2 GeV and seeds above 0.275 GeV.
#pragma once

#include "tests/support/support.h"

// Cell (column, row) of a depth is number (depth * rows + row) * columns + column.
typedef struct {
  int columns, rows;
  int depths; // 0 is 1
  // Flat: at x = 100 + 16 column, y = 16 row, z = 400, and each further depth 10% further out.
  // A cylinder: column 0 is at phi = -pi, the radius is 180 and z = 16 row.
  bool cylinder;
} Grid;

void write_grid(Grid grid);

// Write the hits of the folder `hits`: as lines of "event,cell,energy,time", or as one event, 0,
// with a hit wherever the function is not 0.
void write_hits(const char *lines);
void write_hit_map(Grid grid, double (*energy)(int column, int row));

#define ON_GRID "cms-pf-hcal -g grid -i hits"
#define DB "pf.db"

// Runs cms-pf-hcal on them into a fresh DB, with these further options.
void run_on_grid(const char *options);

// Of the latest run in DB.
int64_t counted(int event, const char *node, const char *name);
// A column of a query's rows, joined by spaces.
const char *listed(const char *column, const char *from);
