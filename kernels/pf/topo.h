// Seeds, and topo clusters: the connected components of an event's rechits.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/pf.h"

#define TOPO_RECHIT_COLUMNS(COLUMN) \
  COLUMN(const int32_t, cell) \
  COLUMN(const float, energy) \
  COLUMN(const Neighbours8, neighbours)
VIEW(TopoRechits, TOPO_RECHIT_COLUMNS);
VIEW(RechitLabels, PF_RECHIT_LABEL_COLUMNS);

typedef enum { SEED_CUT_ENERGY, SEED_CUT_ET, SEED_CUT_MAXIMUM, N_SEED_CUTS } SeedCut;

typedef struct {
  float energy, et;
  float sin_theta; // of the cell: rho / |r|
} SeedThresholds;

enum { TOPO_SEEDS, TOPO_SEEDED, TOPO_LARGEST, TOPO_SLOTS, N_TOPO_COUNTERS };

// A topo cluster's root is its lowest row. With n rechits in the batch, its seeds are in bin `root`
// and its other rechits in bin `n + root`.
typedef struct {
  TopoRechits rechits;
  const PfCell *cells;
  const SeedThresholds *thresholds; // by cell
  int32_t n_vetoing, n_joining;     // N_SIDES or N_NEIGHBOURS
  int32_t *parent, *bin, *rank;     // by rechit
  int32_t *bin_starts;              // counts until they are scanned, as are the next two
  int32_t *roots_before, *seeds_before;
  int32_t *topo_offsets, *seed_offsets;
  RechitLabels labels;
  PfTopos topos;
  PfSeeds seeds;
  int64_t *counters, *cutflow;
} TopoArgs;

// In this order. One item is a rechit, but for find_ a short strip of them, and for rank_ and
// summarise_ an event.
KERNEL_SIGNATURE(find_pf_seeds, TopoArgs);
KERNEL_SIGNATURE(join_pf_rechits, TopoArgs);
KERNEL_SIGNATURE(bin_pf_rechits, TopoArgs);
KERNEL_SIGNATURE(rank_pf_rechits, TopoArgs);
KERNEL_SIGNATURE(write_pf_topos, TopoArgs);
KERNEL_SIGNATURE(summarise_pf_topos, TopoArgs);
