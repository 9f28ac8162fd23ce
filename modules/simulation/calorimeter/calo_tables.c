// The toy calorimeter as this chain reads it: in MeV and mm, with ATLAS's kinds of link.
#include "modules/calo/neighbours.h"
#include "modules/simulation/calorimeter/simulator.h"

#define MEV_PER_GEV 1000.0f
#define MM_PER_CM 10.0f

static const int8_t kinds[N_DIRECTIONS] = {
    [TO_PHI_DOWN] = PREV_IN_PHI,
    [TO_PHI_UP] = NEXT_IN_PHI,
    [TO_ETA_DOWN] = PREV_IN_ETA,
    [TO_ETA_UP] = NEXT_IN_ETA,
    [TO_PHI_DOWN_ETA_DOWN] = CORNERS_2D,
    [TO_PHI_DOWN_ETA_UP] = CORNERS_2D,
    [TO_PHI_UP_ETA_DOWN] = CORNERS_2D,
    [TO_PHI_UP_ETA_UP] = CORNERS_2D,
    [TO_LAYER_BEFORE] = PREV_IN_SAMP,
    [TO_LAYER_BEHIND] = NEXT_IN_SAMP,
    [TO_DETECTOR_BEFORE] = PREV_SUPER_CALO,
    [TO_DETECTOR_BEHIND] = NEXT_SUPER_CALO,
    [TO_CONTINUED_INWARDS] = PREV_SUB_DET,
    [TO_CONTINUED_OUTWARDS] = NEXT_SUB_DET,
};

static void simulate_geometry(RfSimulation *simulation) {
  const Calorimeter *calorimeter = simulate_calorimeter(simulation, kinds);
  GeometryTable table;
  rf_allocate_view(simulation->pool, calo_geometry_file.type,
                   "sampling x y z eta phi deta dr dz volume noise", calorimeter->n_cells,
                   AS(GeometryTable, &table));
  for (int32_t row = 0; row < calorimeter->n_cells; row++) {
    const SimulatedCell *cell = &calorimeter->cells[row];
    float *half_depth = cell->layer->shape == LAYER_BARREL ? table.dr : table.dz;
    table.sampling[row] = cell->layer->layer;
    table.x[row] = cell->centre[0] * MM_PER_CM;
    table.y[row] = cell->centre[1] * MM_PER_CM;
    table.z[row] = cell->centre[2] * MM_PER_CM;
    table.eta[row] = cell->eta;
    table.phi[row] = cell->phi;
    table.deta[row] = cell->deta;
    half_depth[row] = cell->layer->thickness / 2 * MM_PER_CM;
    table.volume[row] = cell->volume * MM_PER_CM * MM_PER_CM * MM_PER_CM;
    table.noise[row] = cell->layer->noise * MEV_PER_GEV;
  }
  rf_simulation_put(simulation, &calo_geometry_file, AS(GeometryTable, &table));
}

static void simulate_event(RfSimulation *simulation, uint64_t seed, int64_t number) {
  const SimulatedHits hits = simulate_hits(simulation, seed, number);
  for (int32_t i = 0; i < hits.count; i++) hits.energy[i] *= MEV_PER_GEV;
  const ReadoutTable table = {
      .rows.count = hits.count, .cell = hits.cell, .energy = hits.energy, .time = hits.time};
  rf_simulation_put(simulation, &calo_readout_file, AS(ReadoutTable, &table));
}

const RfSimulator calo_simulator = {
    .params = calo_simulation_params,
    .params_size = sizeof(CaloSimulationParams),
    .state_size = sizeof(Calorimeter),
    .geometry = simulate_geometry,
    .event = simulate_event,
};
