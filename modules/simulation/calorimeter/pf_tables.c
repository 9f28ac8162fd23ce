// The toy calorimeter, written as the particle-flow chain's tables.
#include "modules/pf/geometry.h"
#include "modules/simulation/calorimeter/simulator.h"

// Neighbours stay within a layer.
static const int8_t kinds[N_DIRECTIONS] = {
    [TO_PHI_UP] = 0,
    [TO_PHI_DOWN] = 1,
    [TO_ETA_DOWN] = 2,
    [TO_ETA_UP] = 3,
    [TO_PHI_UP_ETA_DOWN] = 4,
    [TO_PHI_DOWN_ETA_UP] = 5,
    [TO_PHI_DOWN_ETA_DOWN] = 6,
    [TO_PHI_UP_ETA_UP] = 7,
    [TO_LAYER_BEFORE] = -1,
    [TO_LAYER_BEHIND] = -1,
    [TO_DETECTOR_BEFORE] = -1,
    [TO_DETECTOR_BEHIND] = -1,
    [TO_CONTINUED_INWARDS] = -1,
    [TO_CONTINUED_OUTWARDS] = -1,
};

static void geometry(RfSimulation *simulation) {
  const Calorimeter *calorimeter = simulate_calorimeter(simulation, kinds);
  PfCellTable table;
  rf_allocate_view(simulation->pool, pf_cells_file.type, "*", calorimeter->n_cells,
                   AS(PfCellTable, &table));
  for (int32_t row = 0; row < calorimeter->n_cells; row++) {
    const SimulatedCell *cell = &calorimeter->cells[row];
    const float x = cell->front[0], y = cell->front[1], z = cell->front[2];
    const float distance = sqrtf(x * x + y * y + z * z);
    table.cell[row] = row;
    table.detector[row] = (int8_t)cell->layer->detector;
    table.depth[row] = (int8_t)cell->layer->layer;
    table.x[row] = x;
    table.y[row] = y;
    table.z[row] = z;
    table.axis_x[row] = x / distance;
    table.axis_y[row] = y / distance;
    table.axis_z[row] = z / distance;
  }
  rf_simulation_put(simulation, &pf_cells_file, AS(PfCellTable, &table));
}

static void event(RfSimulation *simulation, uint64_t seed, int64_t number) {
  const SimulatedHits made = simulate_hits(simulation, seed, number);
  const PfHits hits = {
      .rows.count = made.count, .cell = made.cell, .energy = made.energy, .time = made.time};
  rf_simulation_put(simulation, &pf_hits_file, AS(PfHits, &hits));
}

const RfSimulator pf_simulator = {
    .params = calo_simulation_params,
    .params_size = sizeof(CaloSimulationParams),
    .state_size = sizeof(Calorimeter),
    .geometry = geometry,
    .event = event,
};
