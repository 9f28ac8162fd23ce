#include "modules/pf/geometry.h"

#include "modules/cells/neighbours.h"
#include "recoflow/team.h"

float *values_by_cell(RfPool *pool, const PfGeometry *geometry, const float *by_layer,
                      const float *column) {
  float *values = NEW(pool, float, geometry->n_cells);
  for (int32_t cell = 0; cell < geometry->n_cells; cell++)
    values[cell] = by_layer[geometry->host_cells[cell].layer];
  for (int32_t row = 0; column && row < geometry->thresholds.rows.count; row++)
    values[geometry->thresholds.cell[row]] = column[row];
  return values;
}

static int32_t layer_of_cell(RfSetup *setup, const CellNumbers *numbers, const PfCellTable *table,
                             int32_t cell) {
  const RfRecords *layers = &((const RechitParams *)setup->params)->pf_layers;
  const PfLayer *layer = layers->items;
  for (int32_t i = 0; i < layers->count; i++)
    if (layer[i].detector == table->detector[cell] && layer[i].depth == table->depth[cell])
      return i;
  reject_cell(setup, numbers, cell,
              "has detector %d and depth %d, which none of pf_layers has; add that "
              "layer, or choose the pipeline of this calorimeter",
              table->detector[cell], table->depth[cell]);
}

static PfCell make_cell(RfSetup *setup, const CellNumbers *numbers, const PfCellTable *table,
                        int32_t cell) {
  const float x = table->x[cell], y = table->y[cell], z = table->z[cell];
  if ((double)max_f32(fabsf(x), max_f32(fabsf(y), fabsf(z))) > PF_MAX_LENGTH)
    reject_cell(setup, numbers, cell, "has a coordinate beyond %g cm", PF_MAX_LENGTH);
  return (PfCell){.x = x,
                  .y = y,
                  .z = z,
                  .eta = eta_of_point(x, y, z),
                  .phi = atan2_f32(y, x),
                  .depth = table->depth[cell],
                  .layer = layer_of_cell(setup, numbers, table, cell)};
}

static bool lists(const Neighbours *neighbours, int32_t cell, int32_t other) {
  const int32_t begin = neighbours->starts[cell], count = neighbours->starts[cell + 1] - begin;
  return count > 0 &&
         neighbours->cells[begin + range_of(neighbours->cells + begin, count, other)] == other;
}

// A neighbour that is listed under several kinds counts once, under the lowest.
static Neighbours8 neighbours_by_kind(RfSetup *setup, const CellNumbers *numbers,
                                      const Neighbours *neighbours, int32_t cell) {
  Neighbours8 adjacent;
  memset(&adjacent, -1, sizeof adjacent);
  for (int32_t entry = neighbours->starts[cell]; entry < neighbours->starts[cell + 1]; entry++) {
    const int32_t other = neighbours->cells[entry], kind = lowest_bit(neighbours->kinds[entry]);
    if (adjacent.of_kind[kind] >= 0)
      rf_setup_reject_row(
          setup, &neighbours_file, -1,
          "cell %s has two neighbours of kind %d, %s and %s; it may have one of each",
          cell_name(setup->pool, numbers, cell), kind,
          cell_name(setup->pool, numbers, adjacent.of_kind[kind]),
          cell_name(setup->pool, numbers, other));
    if (!lists(neighbours, other, cell))
      rf_setup_reject_row(setup, &neighbours_file, -1,
                          "cell %s lists %s, which does not list it; give each link both ways",
                          cell_name(setup->pool, numbers, cell),
                          cell_name(setup->pool, numbers, other));
    adjacent.of_kind[kind] = other;
  }
  return adjacent;
}

static void read_thresholds(RfSetup *setup, const CellNumbers *numbers, PfGeometry *geometry) {
  const PfThresholdTable *table = &geometry->thresholds;
  if (!rf_setup_table(setup, &pf_thresholds_file, AS(PfThresholdTable, &geometry->thresholds)))
    rf_setup_reject(setup, "per_cell_thresholds",
                    "there is no table 'thresholds' in the input or the geometry folder");
  if (!table->rechit_threshold && !table->seed_energy && !table->seed_et && !table->position_scale)
    rf_setup_reject_row(setup, &pf_thresholds_file, -1,
                        "it has none of the columns rechit_threshold, seed_energy, seed_et and "
                        "position_scale");
  bool *listed = NEW(setup->pool, bool, geometry->n_cells);
  const int64_t *identifiers = table->cell;
  geometry->thresholds.cell = NEW(setup->pool, int64_t, table->rows.count);
  for (int32_t row = 0; row < table->rows.count; row++) {
    const int32_t cell =
        cell_in_table(setup, numbers, &pf_thresholds_file, row, "cell", identifiers[row]);
    table->cell[row] = cell;
    if (listed[cell])
      rf_setup_reject_row(setup, &pf_thresholds_file, row, "cell %s is repeated",
                          cell_name(setup->pool, numbers, cell));
    listed[cell] = true;
    if (table->rechit_threshold && table->rechit_threshold[row] < (float)PF_MIN_ENERGY)
      rf_setup_reject_row(setup, &pf_thresholds_file, row,
                          "cell %s has rechit_threshold %g; it must be at least %g GeV",
                          cell_name(setup->pool, numbers, cell),
                          (double)table->rechit_threshold[row], PF_MIN_ENERGY);
  }
}

static float median_spacing(RfPool *pool, const PfCell *cells, const Neighbours *neighbours) {
  uint64_t *distances = NEW(pool, uint64_t, neighbours->n_cells);
  int32_t count = 0;
  for (int32_t cell = 0; cell < neighbours->n_cells; cell += 1 + neighbours->n_cells / 1000) {
    if (neighbours->starts[cell] == neighbours->starts[cell + 1]) continue;
    const PfCell *a = &cells[cell], *b = &cells[neighbours->cells[neighbours->starts[cell]]];
    const Vector step = {a->x - b->x, a->y - b->y, a->z - b->z};
    distances[count++] = float_bits(sqrtf(step.x * step.x + step.y * step.y + step.z * step.z));
  }
  group_sort(distances, count);
  return count ? bits_float((uint32_t)distances[count / 2]) : 0;
}

void read_pf_geometry(RfSetup *setup, PfGeometry *geometry, CellNumbers *numbers) {
  const RechitParams *params = setup->params;
  PfCellTable table;
  *numbers = read_cells(setup, &pf_cells_file, AS(PfCellTable, &table));
  const int32_t n_cells = geometry->n_cells = table.rows.count;

  PfCell *cells = NEW(setup->pool, PfCell, n_cells);
  geometry->host_cells = cells;
  geometry->axis_x = table.axis_x;
  geometry->axis_y = table.axis_y;
  geometry->axis_z = table.axis_z;
  for (int32_t cell = 0; cell < n_cells; cell++)
    cells[cell] = make_cell(setup, numbers, &table, cell);

  if (params->per_cell_thresholds) read_thresholds(setup, numbers, geometry);
  const float *thresholds = values_by_cell(setup->pool, geometry, params->rechit_threshold,
                                           geometry->thresholds.rechit_threshold);
  const Neighbours neighbours = read_neighbours(setup, numbers, N_NEIGHBOURS);
  Neighbours8 *adjacent = NEW(setup->pool, Neighbours8, n_cells);
  for (int32_t cell = 0; cell < n_cells; cell++) {
    cells[cell].threshold = thresholds[cell];
    adjacent[cell] = neighbours_by_kind(setup, numbers, &neighbours, cell);
  }
  geometry->spacing = median_spacing(setup->pool, cells, &neighbours);
  geometry->cells = CONSTANT_ARRAY(setup, cells, n_cells);
  geometry->neighbours = CONSTANT_ARRAY(setup, adjacent, n_cells);
}
