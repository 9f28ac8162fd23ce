// Joins the clusters of different depths that line up. Each takes at most one parent in a lower
// depth, and each tree of such links is a multi-depth cluster.
#pragma once

#include "kernels/pf/formulas.h"
#include "recoflow/launch.h"

#define DEPTH_CLUSTER_COLUMNS(COLUMN) \
  COLUMN(const int32_t, depth) \
  COLUMN(const float, energy) \
  COLUMN(const float, x) \
  COLUMN(const float, y) \
  COLUMN(const float, z) \
  COLUMN(const float, eta) \
  COLUMN(const float, phi) \
  COLUMN(const float, time) \
  COLUMN(const int32_t, first_fraction)
VIEW(DepthClusters, DEPTH_CLUSTER_COLUMNS);

#define DEPTH_FRACTION_COLUMNS(COLUMN) \
  COLUMN(const int32_t, cell) \
  COLUMN(const float, fraction) \
  COLUMN(const int32_t, rechit)
VIEW(DepthFractions, DEPTH_FRACTION_COLUMNS);

#define DEPTH_RECHIT_COLUMNS(COLUMN) \
  COLUMN(const int32_t, cell) \
  COLUMN(const float, energy) \
  COLUMN(const float, time)
VIEW(DepthRechits, DEPTH_RECHIT_COLUMNS);

VIEW(ClusterLabels, PF_CLUSTER_LABEL_COLUMNS);
VIEW(PfMultiDepths, PF_MULTI_DEPTH_COLUMNS);

// Parents are looked up by depth and in slices of eta. Their number affects only the speed.
enum { ETA_SLICES = 64 };

typedef struct ALIGNED(16) {
  float eta, phi;
  float eta_width2, phi_width2;
} Footprint;

// Over a cluster's fractions f, with w = max(0, ln(f E / position scale)).
typedef struct {
  double energy, squares, timed_squares; // of f E, f E^2 and f E^2 T
  double weight, x, y, z, depth;         // of w, and of w times each
} FractionSums;

typedef struct {
  float min_eta_width, min_phi_width;
  float eta_limit, phi_limit; // the squares of the numbers of sigmas
  float tie_band;
} LinkRules;

typedef struct {
  LinkRules rules;
  const PfCell *cells;
  const float *position_scales;
  int32_t n_depths;
  float min_eta, slices_per_eta;
  DepthRechits rechits;
  DepthClusters clusters;
  DepthFractions fractions;

  Footprint *footprints; // by cluster
  FractionSums *sums;
  // A shelf is one depth of one event, and has ETA_SLICES bins.
  int32_t *widest;            // by shelf: the bits of its greatest eta_width2
  int32_t *bin_starts;        // counts until they are scanned, as are tree_starts and trees_before
  int32_t *bin, *rank_in_bin; // by cluster
  Footprint *binned;
  int32_t *binned_rows;

  int32_t *parent, *label, *rank_in_tree; // by cluster; a label is the lowest row of a tree
  int32_t *tree_starts, *trees_before;
  int32_t *members, *labels; // clusters tree by tree, and the label of each tree
  int32_t *offsets;
  ClusterLabels labelled;
  PfMultiDepths joined;
  int64_t *counters;
} MultiDepthArgs;

// In this order. One item is a cluster, but for rank_ an event and for write_ a tree.
KERNEL_SIGNATURE(measure_pf_clusters, MultiDepthArgs);
KERNEL_SIGNATURE(bin_pf_clusters, MultiDepthArgs);
KERNEL_SIGNATURE(link_pf_clusters, MultiDepthArgs);
KERNEL_SIGNATURE(label_pf_clusters, MultiDepthArgs);
KERNEL_SIGNATURE(rank_pf_clusters, MultiDepthArgs);
KERNEL_SIGNATURE(gather_pf_clusters, MultiDepthArgs);
KERNEL_SIGNATURE(write_multi_depths, MultiDepthArgs);
KERNEL_SIGNATURE(summarise_multi_depths, MultiDepthArgs); // event
