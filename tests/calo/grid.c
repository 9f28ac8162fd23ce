#include "tests/calo/grid.h"

#include <math.h>
#include <string.h>

#include "engine/base/system.h"
#include "modules/calo/neighbours.h"

enum { TILE_LAYER = 4 };

static void write_links_of(FILE *file, Grid grid, int cell) {
  static const int kinds[3][3] = {{CORNERS_2D, PREV_IN_ETA, CORNERS_2D},
                                  {PREV_IN_PHI, -1, NEXT_IN_PHI},
                                  {CORNERS_2D, NEXT_IN_ETA, CORNERS_2D}};
  const int side = grid.side, area = side * side;
  const int layer = cell / area, row = cell % area / side, column = cell % side;
  for (int up = -1; up <= 1; up++)
    for (int right = -1; right <= 1; right++)
      if ((up || right) && row + up >= 0 && row + up < side && column + right >= 0 &&
          column + right < side)
        fprintf(file, "%d,%d,%d\n", cell, cell + up * side + right, kinds[up + 1][right + 1]);
  if (layer > 0)
    fprintf(file, "%d,%d,%d\n", cell, cell - area,
            layer == TILE_LAYER ? PREV_SUPER_CALO : PREV_IN_SAMP);
  if (layer + 1 < grid.n_layers)
    fprintf(file, "%d,%d,%d\n", cell, cell + area,
            layer + 1 == TILE_LAYER ? NEXT_SUPER_CALO : NEXT_IN_SAMP);
}

void write_grid(Grid grid) {
  static const int samplings[] = {0, 1, 2, 3, [TILE_LAYER] = 12, 22};
  if (!grid.side) grid.side = 10;
  if (!grid.n_layers) grid.n_layers = COUNT_OF(samplings);
  FILE *cells =
      start_table("grid/cells.csv", "cell,sampling,x,y,z,eta,phi,deta,dr,dz,volume,noise\n");
  FILE *links = start_table("grid/neighbours.csv", "cell,neighbour,kind\n");
  const int area = grid.side * grid.side;
  for (int cell = 0; cell < area * grid.n_layers; cell++) {
    const int layer = cell / area, row = cell % area / grid.side - 5, column = cell % grid.side - 5;
    fprintf(cells, "%d,%d,%d,%d,%d,%g,%.9g,0.1,20,20,1000,100\n", cell, samplings[layer],
            1400 + 100 * layer, 50 * column, 50 * row, 0.1 * row,
            remainder(0.1 * column + grid.phi_shift, 2 * M_PI));
    if (!grid.only_more_links) write_links_of(links, grid, cell);
  }
  const RfNames more = rf_split_text(test_pool, grid.more_links, " ");
  for (int i = 0; i < more.count; i++) fprintf(links, "%s\n", more.items[i]);
  assert_int_equal(fclose(cells) | fclose(links), 0);
}

void write_rows(const char *table, const char *columns, const char *rows) {
  const bool has_event = strncmp(columns, "event", strlen("event")) == 0;
  const char *lines =
      rf_join_names(test_pool, rf_split_text(test_pool, rows, " "), has_event ? "\n" : "\n0,");
  write_file(rf_text(test_pool, "in/%s.csv", table),
             rf_text(test_pool, has_event ? "%s\n%s\n" : "event,%s\n0,%s\n", columns, lines));
}

void run_on_grid(const char *pipeline_and_options) {
  if (!is_folder("grid")) write_grid((Grid){0});
  remove(GRID_DB);
  recoflow("run %s -g grid -i in -o " GRID_DB, pipeline_and_options);
}

void split_cells(const char *columns, const char *rows, const char *options) {
  write_rows("cells", columns, rows);
  run_on_grid(rf_text(test_pool, "atlas-calo %s", options));
}

void grow_cells(const char *columns, const char *rows, const char *options) {
  write_file("unsplit.yaml", "extends: atlas-calo\nnodes: {split: null}\n");
  write_rows("cells", columns, rows);
  run_on_grid(rf_text(test_pool, "unsplit.yaml %s", options));
}

void measure_cells(const char *columns, const char *rows, const char *options) {
  write_rows("cells", columns, rows);
  assert_int_equal(shell("sed '1s/$/,cluster/; 2,$s/$/,0/' in/cells.csv > in/members.csv").status,
                   0);
  run_on_grid(rf_text(test_pool, "atlas-calo-moments %s", options));
}

const char *clusters_found(void) {
  return sql_text(GRID_DB,
                  "SELECT coalesce(group_concat(seed_cell || ': ' || cells, ' | '), '') FROM ("
                  " SELECT seed_cell, (SELECT group_concat(cell, ' ') FROM (SELECT cell"
                  "  FROM calo_cells m WHERE m.event = c.event AND m.cluster = c.cluster"
                  "  ORDER BY cell)) cells FROM calo_clusters c ORDER BY event, seed_cell)");
}

int64_t counter(const char *node, const char *name) {
  assert_true(sql_int(GRID_DB, "SELECT count(*) FROM counts WHERE node = '%s' AND name = '%s'",
                      node, name));
  return sql_int(GRID_DB, "SELECT sum(value) FROM counts WHERE node = '%s' AND name = '%s'", node,
                 name);
}

void check_value(const char *file, int line, const char *expression, double expected) {
  const double value =
      sql_real(GRID_DB, "SELECT %s FROM calo_clusters ORDER BY event, cluster", expression);
  check_near(file, line, expression, value, expected, 1e-5 * fabs(expected) + 1e-7);
}
