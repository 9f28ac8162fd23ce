// The calorimeter of the particle-flow chain. How the source reads it, and its limits.
#pragma once

#include "modules/cells/cell_numbers.h"
#include "modules/pf/tables.h"

typedef struct {
  int32_t detector, depth;
} PfLayer;

typedef struct {
  RfRecords pf_layers; // of PfLayer
  const float *rechit_threshold;
  bool per_cell_thresholds;
  RfFloats no_time;
  float doubtful_energy;
} RechitParams;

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

// For the source's prepare(): reads and checks the tables.
void read_pf_geometry(RfSetup *setup, PfGeometry *geometry, CellNumbers *numbers);

// A value for each cell: from `column` of the thresholds table (or NULL), else from its layer.
float *values_by_cell(RfPool *pool, const PfGeometry *geometry, const float *by_layer,
                      const float *column);
