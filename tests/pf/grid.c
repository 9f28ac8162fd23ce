#include "tests/pf/grid.h"

#include <math.h>

static void write_links(FILE *file, Grid grid, int cell) {
  static const int steps[8][2] = {{1, 0},  {-1, 0}, {0, -1},  {0, 1},
                                  {1, -1}, {-1, 1}, {-1, -1}, {1, 1}};
  const int column = cell % grid.columns, row = cell / grid.columns % grid.rows;
  for (int kind = 0; kind < COUNT_OF(steps); kind++) {
    int to_column = column + steps[kind][0];
    const int to_row = row + steps[kind][1];
    if (grid.cylinder) to_column = (to_column + grid.columns) % grid.columns;
    if (to_column < 0 || to_column >= grid.columns || to_row < 0 || to_row >= grid.rows) continue;
    fprintf(file, "%d,%d,%d\n", cell, cell + to_column - column + (to_row - row) * grid.columns,
            kind);
  }
}

void write_grid(Grid grid) {
  FILE *cells = start_table("grid/cells.csv", "cell,detector,depth,x,y,z\n");
  FILE *links = start_table("grid/neighbours.csv", "cell,neighbour,kind\n");
  const int per_depth = grid.columns * grid.rows;
  for (int cell = 0; cell < per_depth * (grid.depths ? grid.depths : 1); cell++) {
    const int column = cell % grid.columns, row = cell / grid.columns % grid.rows;
    const int depth = cell / per_depth;
    const double scale = 1 + 0.1 * depth, phi = 2 * M_PI * column / grid.columns - M_PI;
    const double x = grid.cylinder ? 180 * cos(phi) : 100 + 16 * column;
    const double y = grid.cylinder ? 180 * sin(phi) : 16 * row;
    const double z = grid.cylinder ? 16 * row : 400;
    fprintf(cells, "%d,1,%d,%.6f,%.6f,%.6f\n", cell, 2 + depth, scale * x, scale * y, scale * z);
    write_links(links, grid, cell);
  }
  assert_int_equal(fclose(cells), 0);
  assert_int_equal(fclose(links), 0);
}

void write_hits(const char *lines) {
  write_file("hits/rechits.csv", rf_text(test_pool, "event,cell,energy,time\n%s", lines));
}

void write_hit_map(Grid grid, double (*energy)(int column, int row)) {
  FILE *hits = start_table("hits/rechits.csv", "event,cell,energy\n");
  for (int cell = 0; cell < grid.columns * grid.rows; cell++) {
    const double value = energy(cell % grid.columns, cell / grid.columns);
    if (value != 0) fprintf(hits, "0,%d,%.6f\n", cell, value);
  }
  assert_int_equal(fclose(hits), 0);
}

void run_on_grid(const char *options) {
  remove(DB);
  recoflow("run " ON_GRID " -o " DB " %s", options);
}

int64_t counted(int event, const char *node, const char *name) {
  return sql_int(DB,
                 "SELECT value FROM counts WHERE event = %d AND node = '%s' AND name = '%s' "
                 "ORDER BY run DESC",
                 event, node, name);
}

const char *listed(const char *column, const char *from) {
  return sql_text(DB,
                  "SELECT coalesce(group_concat(item, ' '), '') FROM (SELECT %s AS item FROM %s)",
                  column, from);
}
