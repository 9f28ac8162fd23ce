// The geometry and the tables of the particle-flow chain. Units are GeV, cm, ns and radians.
#pragma once

#include "recoflow/maths.h"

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

// A point on the beam line gets a large finite eta.
FORMULA float eta_of_point(float x, float y, float z) {
  return asinh_f32(z / max_f32(sqrtf(x * x + y * y), 0x1p-40f));
}

// By rising cell within an event.
#define PF_RECHIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "Its cell") \
  COLUMN(float, energy, "GeV", "Its energy") \
  COLUMN(float, time, "ns", "Its time") \
  COLUMN(Neighbours8, neighbours, "", "Rows of the rechits in neighbouring cells") \
  COLUMN(uint8_t, is_seed, "", "1 if it starts a cluster") \
  COLUMN(int32_t, topo, "", "Label of its topo cluster") \
  COLUMN(int32_t, topo_row, "", "Row of its topo cluster") \
  COLUMN(int32_t, place, "", "Its number when the batch's rechits are grouped by topo cluster")

typedef struct {
  Rows rows;
  PF_RECHIT_COLUMNS(COLUMN_POINTER)
} PfRechits;

// Places: the seeds of a batch come first, then the other rechits, the sharers. Within both, a topo
// cluster's members are side by side, by rising cell.
#define PF_TOPO_COLUMNS(COLUMN) \
  COLUMN(int32_t, topo, "", "Its label: its lowest cell") \
  COLUMN(int32_t, n_rechits, "", "Its rechits, seeds included") \
  COLUMN(int32_t, n_seeds, "", "Its seeds") \
  COLUMN(int32_t, first_seed, "", "Place of its first seed") \
  COLUMN(int32_t, first_sharer, "", "Place of the first of its other rechits")

typedef struct {
  Rows rows;
  PF_TOPO_COLUMNS(COLUMN_POINTER)
} PfTopos;

#define PF_SEED_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "Its cell") \
  COLUMN(int32_t, rechit, "", "Row of its rechit")

typedef struct {
  Rows rows;
  PF_SEED_COLUMNS(COLUMN_POINTER)
} PfSeeds;

#define PF_KINEMATIC_COLUMNS(COLUMN) \
  COLUMN(float, energy, "GeV", "Sum of its shares of the rechits' energies") \
  COLUMN(float, x, "cm", "Its position") \
  COLUMN(float, y, "cm", "Its position") \
  COLUMN(float, z, "cm", "Its position") \
  COLUMN(float, eta, "", "Pseudorapidity of its position") \
  COLUMN(float, phi, "rad", "Azimuth of its position") \
  COLUMN(float, time, "ns", "Mean time of its rechits, weighted by fraction times energy squared")

// One for each seed, in the same rows.
#define PF_CLUSTER_COLUMNS(COLUMN) \
  COLUMN(int32_t, seed_cell, "", "Cell of its seed") \
  COLUMN(int32_t, depth, "", "Depth of that cell") \
  COLUMN(int32_t, topo, "", "Label of its topo cluster") \
  COLUMN(int32_t, iterations, "", "Rounds of energy sharing that its topo cluster made") \
  PF_KINEMATIC_COLUMNS(COLUMN) \
  COLUMN(int32_t, first_fraction, "", "Row of its first fraction; one more entry ends the last") \
  COLUMN(int32_t, multi_depth, "", "Label of its multi-depth cluster")

typedef struct {
  Rows rows;
  PF_CLUSTER_COLUMNS(COLUMN_POINTER)
} PfClusters;

// By cluster; within one the seed comes first, then the other rechits by rising cell.
#define PF_FRACTION_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "The cluster") \
  COLUMN(int32_t, cell, "", "The rechit's cell") \
  COLUMN(float, fraction, "", "The cluster's share of the rechit's energy") \
  COLUMN(int32_t, rechit, "", "Row of the rechit")

typedef struct {
  Rows rows;
  PF_FRACTION_COLUMNS(COLUMN_POINTER)
} PfFractions;

#define PF_MULTI_DEPTH_COLUMNS(COLUMN) \
  COLUMN(int32_t, multi_depth, "", "Its label: the lowest of its clusters") \
  COLUMN(int32_t, n_clusters, "", "The clusters that it joins") \
  COLUMN(int32_t, seed_cell, "", "Cell of their most energetic seed") \
  COLUMN(float, depth, "", "Mean depth of its cells, weighted as its position is") \
  PF_KINEMATIC_COLUMNS(COLUMN)

typedef struct {
  Rows rows;
  PF_MULTI_DEPTH_COLUMNS(COLUMN_POINTER)
} PfMultiDepths;
