// The calorimeter of the particle-flow chain. The source reads it, and the nodes below ask for it.
#pragma once

#include "modules/pf/tables.h"

typedef struct {
  int32_t detector, depth;
} PfLayer;

typedef struct {
  RfRecords pf_layers; // of PfLayer
  const float *rechit_threshold;
  bool per_cell_thresholds;
} RechitParams;

// The state of the source.
typedef struct {
  int32_t n_cells;
  PfCellTable table;
  PfThresholdTable thresholds; // no rows unless per_cell_thresholds is on
  const PfCell *host_cells;
  const PfCell *cells; // for kernels, as is the next
  const Neighbours8 *neighbours;
} PfGeometry;

extern const RfModule rechits_module;
extern const RfSimulator pf_simulator;

// Energies and lengths above these would overflow float32 in energy sharing, whose largest product
// is WEIGHT_SCALE * a cluster's energy * a rechit's energy / its position scale.
#define PF_MAX_ENERGY 1e8
#define PF_MAX_LENGTH 1e5
// The least threshold or scale, in GeV, that keeps every weight a normal number.
#define PF_MIN_ENERGY 1e-6

// The values of a PARAM_CHOICE between a cell's sides and all its neighbours.
#define NEIGHBOUR_CHOICES "sides all"
static inline int32_t kinds_of_choice(int32_t choice) {
  return choice == 0 ? N_SIDES : N_NEIGHBOURS;
}

// The source's prepare(): reads and checks the tables, and fills its state.
void read_pf_geometry(RfSetup *setup);

// For the nodes below it; the second in prepare() only.
const RechitParams *upstream_rechit_params(RfSetup *setup);
const PfGeometry *upstream_pf_geometry(RfSetup *setup);

// A value for each cell: from `column` of the thresholds table (or NULL), else from its layer.
float *values_by_cell(RfPool *pool, const PfGeometry *geometry, const float *by_layer,
                      const float *column);
