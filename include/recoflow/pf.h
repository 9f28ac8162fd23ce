// The tables and constants of the particle-flow chain, for any module that reads or adds to them.
// Units are GeV, cm, ns and radians.
#pragma once

#include "recoflow/cells.h"

// Neighbours of kinds 0 to 3 are a cell's sides, and the others its corners.
enum { N_SIDES = 4, N_NEIGHBOURS = 8 };

// A cell's neighbouring cells, or a rechit's neighbouring rechits, by kind; -1 where there is none.
typedef struct ALIGNED(16) {
  int32_t of_kind[N_NEIGHBOURS];
} Neighbours8;

typedef struct ALIGNED(16) {
  float x, y, z; // the centre of its front face
  float threshold;
  float eta, phi;
  int32_t depth;
  int32_t layer; // its position in pf_layers
} PfCell;

// ---- Tables ----

// pf_rechits, by rising cell within an event: as the source makes them, and what pf_topo adds.
#define PF_RECHIT_COLUMNS(COLUMN) PF_NEW_RECHIT_COLUMNS(COLUMN) PF_RECHIT_LABEL_COLUMNS(COLUMN)
#define PF_NEW_RECHIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "Its cell") \
  COLUMN(float, energy, "GeV", "Its energy") \
  COLUMN(float, time, "ns", "Its time; NULL if it has none") \
  COLUMN(Neighbours8, neighbours, "", "Rows of the rechits in neighbouring cells")
#define PF_RECHIT_LABEL_COLUMNS(COLUMN) \
  COLUMN(uint8_t, is_seed, "", "1 if it starts a cluster") \
  COLUMN(int32_t, topo, "", "Label of its topo cluster") \
  COLUMN(int32_t, topo_row, "", "Row of its topo cluster") \
  COLUMN(int32_t, place, "", "Its number when the batch's rechits are grouped by topo cluster")

// Places: the seeds of a batch come first, then the other rechits, the sharers. Within both, a topo
// cluster's members are side by side, by rising cell.
#define PF_TOPO_COLUMNS(COLUMN) \
  COLUMN(int32_t, topo, "", "Its label: its lowest cell") \
  COLUMN(int32_t, n_rechits, "", "Its rechits, seeds included") \
  COLUMN(int32_t, n_seeds, "", "Its seeds") \
  COLUMN(int32_t, first_seed, "", "Place of its first seed") \
  COLUMN(int32_t, first_sharer, "", "Place of the first of its other rechits")
VIEW(PfTopos, PF_TOPO_COLUMNS);

#define PF_SEED_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "Its cell") \
  COLUMN(int32_t, rechit, "", "Row of its rechit")
VIEW(PfSeeds, PF_SEED_COLUMNS);

#define PF_KINEMATIC_COLUMNS(COLUMN) \
  COLUMN(float, energy, "GeV", "Sum of its shares of the rechits' energies") \
  COLUMN(float, x, "cm", "Its position") \
  COLUMN(float, y, "cm", "Its position") \
  COLUMN(float, z, "cm", "Its position") \
  COLUMN(float, eta, "", "Pseudorapidity of its position") \
  COLUMN(float, phi, "rad", "Azimuth of its position") \
  COLUMN(float, time, "ns", "Mean time of its timed rechits, by fraction times energy squared")

// pf_clusters: one for each seed, in the same rows; and what multi_depth adds.
#define PF_CLUSTER_COLUMNS(COLUMN) PF_NEW_CLUSTER_COLUMNS(COLUMN) PF_CLUSTER_LABEL_COLUMNS(COLUMN)
#define PF_NEW_CLUSTER_COLUMNS(COLUMN) \
  COLUMN(int32_t, seed_cell, "", "Cell of its seed") \
  COLUMN(int32_t, depth, "", "Depth of that cell") \
  COLUMN(int32_t, topo, "", "Label of its topo cluster") \
  COLUMN(int32_t, iterations, "", "Rounds of energy sharing that its topo cluster made") \
  PF_KINEMATIC_COLUMNS(COLUMN) \
  COLUMN(int32_t, first_fraction, "", "Row of its first fraction; one more entry ends the last")
#define PF_CLUSTER_LABEL_COLUMNS(COLUMN) \
  COLUMN(int32_t, multi_depth, "", "Label of its multi-depth cluster")

// By cluster; within one the seed comes first, then the other rechits by rising cell.
#define PF_FRACTION_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "The cluster") \
  COLUMN(int32_t, cell, "", "The rechit's cell") \
  COLUMN(float, fraction, "", "The cluster's share of the rechit's energy") \
  COLUMN(int32_t, rechit, "", "Row of the rechit")

#define PF_MULTI_DEPTH_COLUMNS(COLUMN) \
  COLUMN(int32_t, multi_depth, "", "Its label: the lowest of its clusters") \
  COLUMN(int32_t, n_clusters, "", "The clusters that it joins") \
  COLUMN(int32_t, seed_cell, "", "Cell of their most energetic seed") \
  COLUMN(float, depth, "", "Mean depth of its cells, weighted as its position is") \
  PF_KINEMATIC_COLUMNS(COLUMN)

// ---- Constants (NEED_CONSTANT in recoflow/module.h) ----

// From the source, in configure(): the records of pf_layers.
typedef struct {
  int32_t count;
  const char *const *names;
  const float *rechit_thresholds;
} PfLayers;

#define PF_THRESHOLD_COLUMNS(COLUMN) \
  COLUMN(int64_t, cell, "", "The cell") \
  COLUMN(float, rechit_threshold, "GeV", "In place of that parameter, for this cell") \
  COLUMN(float, seed_energy, "GeV", "In place of that parameter, for this cell") \
  COLUMN(float, seed_et, "GeV", "In place of that parameter, for this cell") \
  COLUMN(float, position_scale, "GeV", "In place of that parameter, for this cell")

VIEW(PfThresholdTable, PF_THRESHOLD_COLUMNS);

// From the source, in prepare().
typedef struct {
  int32_t n_cells;
  // For kernels, by cell.
  const PfCell *cells;
  const Neighbours8 *neighbours;
  // On the host.
  const PfCell *host_cells;
  const float *axis_x, *axis_y, *axis_z; // by cell; NULL if the geometry lacks the column
  PfThresholdTable thresholds;           // with cells as numbers; needs per_cell_thresholds
  float spacing; // cm: the median distance between neighbours; 0 if there are none
} PfGeometry;

// From the node that makes pf_clusters, in prepare(). A rechit weighs ln(share / scale) in a
// position.
typedef struct {
  const float *by_cell; // for kernels
} PfPositionScales;

#ifndef __CUDACC__
#include "recoflow/table.h"

// For a port's `type`.
extern const RfTableType rf_pf_rechits_type, rf_pf_topos_type, rf_pf_seeds_type,
    rf_pf_clusters_type, rf_pf_fractions_type, rf_pf_multi_depth_type;
#endif
