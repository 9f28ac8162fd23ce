// The kernels behind moments.def, and the values per sampling.
#pragma once

#include "kernels/calo/clusters.h"
#include "kernels/calo/entrance.h"
#include "kernels/calo/neighbours.h"
#include "kernels/calo/shower_axis.h"

// `option` in the definitions.
typedef struct {
  bool abs_energy;
  float max_axis_angle;
  float min_r_lateral, min_l_longitudinal;
  int32_t min_bad_lar_quality;
  float inner_wheel_eta;
  float hv_tolerance, max_hv_correction;
} MomentOptions;

// `cluster` in the definitions.
typedef struct {
#define SUM(pass, name, term) double name;
#define GREATEST(pass, name, key) uint64_t name;
#define SAMPLING_SUM(name, term) double name;
#define DERIVED(pass, Type, name, formula) Type name;
#include "kernels/calo/moments.def"
} ClusterValues;

enum { N_PASSES = 3 };

// Which definitions the chosen moments need.
typedef struct {
  struct {
#define CELL(Type, name, formula) bool name;
#define LOAD CELL
#include "kernels/calo/moments.def"
  } cell;
  struct {
#define SUM(pass, name, term) bool name;
#define GREATEST SUM
#define SAMPLING_SUM(name, term) bool name;
#define DERIVED(pass, Type, name, formula) bool name;
#include "kernels/calo/moments.def"
  } cluster;
  bool samplings, rims, entrances;
  int32_t n_passes;
} MomentPlan;

// The view of the columns that `moments` writes. VIEW cannot take its list from a file.
typedef struct {
  Rows rows;
#define KINEMATIC(Type, name, unit, meaning, formula) Type *name;
#define MOMENT KINEMATIC
#include "kernels/calo/moments.def"
} CaloMoments;

VIEW(SamplingTable, CALO_SAMPLING_COLUMNS);

// The cells of one sampling that adjoin a cluster in their layer, and those that are in no cluster.
typedef struct {
  int32_t cells, free;
} Rim;

// Both counts travel in one integer.
#define TAKEN_RIM_CELL ((int64_t)1)
#define FREE_RIM_CELL (TAKEN_RIM_CELL + ((int64_t)1 << 32))

FORMULA Rim unpack_rim(int64_t packed) {
  const Rim rim = {(int32_t)(packed & INT32_MAX), (int32_t)(packed >> 32)};
  return rim;
}

typedef struct {
  ClusteredEvents events; // count_rims writes into its owners
  CaloMoments moments;
  MomentOptions options;
  MomentPlan plan;
  Entrances entrances;
  NeighbourSteps in_layer, into_layer; // from a cell, and to it
  ClusterValues *values;               // by cluster
  int64_t *rims;                       // [cluster * n_samplings + sampling], packed; from zero
  int32_t *stamps;                     // by member, for count_rims; from NO_OWNER
} MomentArgs;

// A pass ends with what is derived from it; the last of a plan then writes the moments.
KERNEL_SIGNATURE(sum_pass_1, MomentArgs); // cluster
KERNEL_SIGNATURE(sum_pass_2, MomentArgs); // cluster
KERNEL_SIGNATURE(sum_pass_3, MomentArgs); // cluster
KERNEL_SIGNATURE(end_pass_1, MomentArgs); // cluster
KERNEL_SIGNATURE(end_pass_2, MomentArgs); // cluster
KERNEL_SIGNATURE(end_pass_3, MomentArgs); // cluster

KERNEL_SIGNATURE(count_rims, MomentArgs);    // member
KERNEL_SIGNATURE(sum_samplings, MomentArgs); // cluster

typedef struct {
  ClusteredEvents events;
  int32_t *first_row; // by cluster: counts, then starts
  int32_t *offsets;   // of the table
  SamplingTable table;
} SamplingArgs;

KERNEL_SIGNATURE(count_samplings, SamplingArgs);       // cluster
KERNEL_SIGNATURE(find_sampling_offsets, SamplingArgs); // event, and one more
KERNEL_SIGNATURE(write_samplings, SamplingArgs);       // cluster

// ---- For the definitions ----

FORMULA double at_least(double least, double value) { return value > least ? value : least; }
FORMULA double at_most(double most, double value) { return value < most ? value : most; }

// |value| or value, without a branch.
FORMULA double absolute_if(bool absolute, double value) {
  return bits_double(double_bits(value) & (UINT64_MAX >> absolute));
}

// Sorts by |z|, then by sampling, then by z.
FORMULA uint64_t significance_key(double z, int sampling) {
  return ranking_key(finite_float(fabs(z)), 2 * sampling + (z >= 0));
}

FORMULA double significance_in_key(uint64_t key) {
  return (double)(key & 1 ? value_in_key(key) : -value_in_key(key));
}

FORMULA int32_t sampling_in_key(uint64_t key) { return number_in_key(key) / 2; }
