// Topological clusters: seeds spread through significant cells, and take in the cells around them.
#pragma once

#include "kernels/calo/clusters.h"
#include "kernels/calo/neighbours.h"

// Thresholds are on the significance S = E / noise, or on |S|.
typedef struct {
  float seed_threshold, grow_threshold, cell_threshold;
  bool abs_seed, abs_grow, abs_cell;
  bool time_cut, time_cut_excludes_cell, time_cut_spares_significant;
  float time_limit, time_cut_max_significance;
  bool crosstalk;
  float crosstalk_delta_t, crosstalk_energy_ratio;
} GrowCuts;

// What a cell's place in the detector allows it.
enum { MAY_CLUSTER = 1, MAY_SEED = 2 };

// The cuts on a seed, in their order.
typedef enum {
  SEED_CUT_CALORIMETER,
  SEED_CUT_THRESHOLD,
  SEED_CUT_TIME,
  SEED_CUT_SAMPLING,
  N_SEED_CUTS,
} SeedCut;

// After those of clusters.h.
enum {
  COUNT_SEED_CELLS = COUNT_CUT_CLUSTERS + 1,
  COUNT_GROW_CELLS,
  COUNT_TERMINAL_CELLS,
  COUNT_LATE_CELLS,
  COUNT_MASKED_CELLS,
  COUNT_BAD_NOISE_CELLS,
  N_GROW_COUNTERS,
};

// Most of a cluster lies within this many steps of a seed. Each such level has a launch of its own,
// in which several teams share an event; then one team finishes it.
enum { WIDE_LEVELS = 3, WIDE_TEAMS = 32 };

// The lengths of an event's queues. The last count of core cells takes in all deeper levels.
// A GPU takes atomics on one cache line in turn, so each event has a line of its own.
typedef struct ALIGNED(128) {
  int32_t core[WIDE_LEVELS + 1]; // by distance from the seeds
  int32_t terminal;
} Queued;

typedef struct {
  CaloReadout readout;
  GrowCuts cuts;
  const uint8_t *roles;     // by cell
  NeighbourSteps spreading; // whom a cell can recruit
  NeighbourSteps in_phi;    // for the cross-talk excuse
  int64_t *counters, *cutflow;
  // By slot.
  uint8_t *classes;
  uint64_t *claims; // the seed that the cell follows; 0 if none
  int32_t *parents; // of seeds only: union-find, and at last ~number at each cluster's root
  int32_t *queue;   // of each event: core cells from the front, terminal cells from the back
  // By event.
  Queued *queued; // from zero
  EventSizes sizes;
  int32_t level; // for spread_level
  // For list_grown_cells.
  Gathering gathering;
  int32_t *seed_cell;
} GrowArgs;

// In this order; the comments say what one item is.
KERNEL_SIGNATURE(classify_cells, GrowArgs);   // strip
KERNEL_SIGNATURE(spread_level, GrowArgs);     // team
KERNEL_SIGNATURE(finish_spreading, GrowArgs); // event
KERNEL_SIGNATURE(list_grown_cells, GrowArgs); // clustered
