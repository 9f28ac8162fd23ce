// Energy sharing: each seed starts a cluster, and the other rechits of its topo cluster, the
// sharers, are divided among the clusters until these stop moving.
//
// The sharers of a topo cluster are cut into tiles of 32. A tile lists the clusters that can reach
// it, its candidates, and each such pair has 32 bits that say which fractions are kept. So memory
// and work follow the rechits near each cluster, and not the square of the topo cluster.
#pragma once

#include "kernels/pf/formulas.h"
#include "recoflow/launch.h"

VIEW(PfRechits, PF_RECHIT_COLUMNS);
VIEW(PfClusters, PF_NEW_CLUSTER_COLUMNS);
VIEW(PfFractions, PF_FRACTION_COLUMNS);

enum { TILE_SIZE = 32 };

// The rest of a rechit, beside its Point.
typedef struct ALIGNED(16) {
  float total;       // of the clusters' weights on it; infinite if that is too small to count
  float least_total; // min_total_weight in the units of weights
  float height;      // energy / position scale
  int32_t rechit;
} PlacedRechit;

// Four of a seed's position neighbours, side by side for vector code. In place of one that is no
// sharer stands the seed, whose total is infinite.
typedef struct ALIGNED(16) {
  float x[N_SIDES], y[N_SIDES], z[N_SIDES], height[N_SIDES];
  int32_t place[N_SIDES];
} NearSharers;

// A cluster while it is being fitted.
typedef struct ALIGNED(16) {
  ClusterState
      state;      // its position and energy before the latest iteration, which give its fractions
  Vector seed;    // in cm
  float weight;   // the seed's, in the position
  Vector offset;  // of the position that is watched and finally stored, from the seed, in cm
  int32_t number; // within its event
  float reach2;   // its weight is 0 beyond this scaled squared distance from the seed
  int32_t topo, row; // in the tables
  int32_t iterations;
} Fit;

typedef struct {
  int32_t topo, first, count; // its sharers have places first to first + count - 1
  Vector low, high;           // the box around their Points
} Tile;

typedef struct {
  int32_t seed, pair; // the cluster's place, and the number of its pair with the tile
} Candidate;

// What a cluster has of a tile.
typedef struct ALIGNED(8) {
  float energy;
  uint32_t kept;
} Share;

// Topo clusters that have something to share, by the threads that they get.
typedef enum { TOPO_SMALL, TOPO_LARGE, N_TOPO_SIZES } TopoSize;
enum { SMALL_TOPO_SEEDS = 16 };

typedef struct {
  int32_t n_tiles;
  int32_t n_topos[N_TOPO_SIZES];
} SharingPlan;

typedef enum {
  SLOT_CUT_REACH,
  SLOT_CUT_TOTAL,
  SLOT_CUT_FAR,
  SLOT_CUT_FRACTION,
  N_SLOT_CUTS
} SlotCut;

enum { CLUSTER_FRACTIONS, CLUSTER_LOST_RECHITS, CLUSTER_UNSETTLED, N_CLUSTER_COUNTERS };

typedef struct {
  SharingRules rules;
  const PfCell *cells;
  const float *position_scales; // by cell
  const Crystal *crystals;      // by cell; NULL without the depth correction
  PfRechits rechits;
  PfTopos topos;
  PfSeeds seeds;

  Point *points; // by place
  PlacedRechit *placed;
  Fit *fits; // by the seed's place
  ClusterState *states;
  NearSharers *near; // rules.n_near / N_SIDES for each seed

  SharingPlan *plan;
  int32_t *topos_of_size[N_TOPO_SIZES];
  int32_t *first_tile; // by topo cluster
  bool *unsettled;     // by topo cluster: it was still moving in the last iteration allowed
  Tile *tiles;
  int32_t *first_candidate; // by tile; counts until they are scanned, as are the next
  int32_t *first_pair;      // by the seed's place
  Candidate *candidates;    // by rising place within a tile
  int32_t *pair_places;     // each pair's first sharer, rising within a cluster
  Share *shares;            // by pair

  int32_t *fraction_offsets;
  PfClusters clusters;
  PfFractions fractions;
  int64_t *counters, *cutflow;
} ClusterArgs;

// In this order; the comments say what one item is.
KERNEL_SIGNATURE(place_pf_rechits, ClusterArgs);      // rechit
KERNEL_SIGNATURE(start_pf_clusters, ClusterArgs);     // seed
KERNEL_SIGNATURE(plan_pf_topos, ClusterArgs);         // topo cluster
KERNEL_SIGNATURE(bound_pf_tiles, ClusterArgs);        // tile
KERNEL_SIGNATURE(count_pf_pairs, ClusterArgs);        // seed
KERNEL_SIGNATURE(list_pf_pairs, ClusterArgs);         // seed
KERNEL_SIGNATURE(list_pf_candidates, ClusterArgs);    // tile
KERNEL_SIGNATURE(share_large_topos, ClusterArgs);     // listed topo
KERNEL_SIGNATURE(share_small_topos, ClusterArgs);     // listed topo
KERNEL_SIGNATURE(count_pf_fractions, ClusterArgs);    // seed
KERNEL_SIGNATURE(write_pf_fractions, ClusterArgs);    // seed
KERNEL_SIGNATURE(write_pf_clusters, ClusterArgs);     // seed
KERNEL_SIGNATURE(summarise_pf_clusters, ClusterArgs); // event
KERNEL_SIGNATURE(explain_pf_slots, ClusterArgs);      // short strip of seeds

FORMULA int32_t sharers_of(const PfTopos *topos, int32_t topo) {
  return topos->n_rechits[topo] - topos->n_seeds[topo];
}

FORMULA NearSharers *near_sharers_of(const ClusterArgs *args, int32_t seed) {
  return args->near + (int64_t)seed * (args->rules.n_near / N_SIDES);
}

FORMULA int32_t tiles_for(int32_t n_sharers) { return (n_sharers + TILE_SIZE - 1) / TILE_SIZE; }
