// A calorimeter small enough to work out by hand, with ATLAS's samplings and a noise of 100 MeV.
//
// Cell LRC is in layer L, row R and column C of 10 x 10. The layers are PreSamplerB, EMB1, EMB2,
// EMB3, TileBar0 and FCAL1. Its centre is x = 1400 + 100 L, y = 50 (C - 5), z = 50 (R - 5) mm, and
// the table gives it eta = 0.1 (R - 5) and phi = 0.1 (C - 5). It links to the eight cells around it
// and to those straight before and behind it.
#pragma once

#include "tests/support/support.h"

typedef struct {
  int side, n_layers; // 0 is as above
  double phi_shift;
  const char *more_links; // rows of cell,neighbour,kind
  bool only_more_links;
} Grid;

// Writes the folder `grid`. Without this call, the functions below use the plain one.
void write_grid(Grid grid);

// Writes in/TABLE.csv. Spaces separate the rows; `columns` begins with "event" or every row is in
// event 0.
void write_rows(const char *table, const char *columns, const char *rows);

// Runs a pipeline, with any options, on `in` into a fresh database.
void run_on_grid(const char *pipeline_and_options);
// Both of those for atlas-calo, with or without its `split`.
void split_cells(const char *columns, const char *rows, const char *options);
void grow_cells(const char *columns, const char *rows, const char *options);
// The same for atlas-calo-moments, with all the cells in one cluster.
void measure_cells(const char *columns, const char *rows, const char *options);

#define GRID_DB "grid.db"

// "SEED: CELL CELL | SEED: CELL", by rising seed cell.
const char *clusters_found(void);
#define assert_clusters(expected) assert_string_equal(clusters_found(), expected)

int64_t counter(const char *node, const char *name);

// An expression over calo_clusters' first row, to 1 part in 10^5.
#define assert_value(expression, expected) check_value(__FILE__, __LINE__, expression, expected)
void check_value(const char *file, int line, const char *expression, double expected);
