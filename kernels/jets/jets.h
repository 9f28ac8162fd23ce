// From the clustering's result to jets by falling pt, and their constituents.
#pragma once

#include "kernels/jets/pileup.h"

#define JET_COLUMNS(COLUMN) \
  COLUMN(float, pt, "GeV", "Transverse momentum; jets are numbered by it, falling") \
  COLUMN(float, eta, "", "Pseudorapidity") \
  COLUMN(float, rapidity, "", "Rapidity, in which they are clustered") \
  COLUMN(float, phi, "rad", "Azimuth") \
  COLUMN(float, mass, "GeV", "Invariant mass") \
  COLUMN(float, energy, "GeV", "Sum of its constituents' energies") \
  COLUMN(int32_t, n_constituents, "", "Number of its constituents") \
  COLUMN(float, pt_subtracted, "GeV", "max(0, pt - rho pi R^2), with `pileup_removal: subtraction`")

#define CONSTITUENT_COLUMNS(COLUMN) \
  COLUMN(int32_t, jet, "", "The jet's number") \
  COLUMN(int32_t, input, "", "The table's place among the node's inputs, from 0") \
  COLUMN(int64_t, row, "", "The row's key in that table, such as `track` or `cluster`")

VIEW(Jets, JET_COLUMNS);
VIEW(Constituents, CONSTITUENT_COLUMNS);

typedef struct {
  int64_t n_jets, n_constituents, n_distances;
} JetTotals;

typedef struct {
  Particles particles;
  const int32_t *merged_into; // these three as the clustering has them
  const int64_t *n_distances;
  int64_t allowance;
  double least_pt2, area;
  const Density *densities; // NULL without the subtraction

  // By particle. An event's first entries of `order` end in the labels of its jets.
  uint64_t *order, *keys;
  int32_t *jet_of;                          // -1 if none
  int32_t *jet_counts, *constituent_counts; // by event
  JetTotals *totals;                        // zeroed
  Jets jets;
  Constituents constituents;
} JetArgs;

// An item is an event.
KERNEL_SIGNATURE(number_jets, JetArgs);
KERNEL_SIGNATURE(fill_jets, JetArgs);
KERNEL_SIGNATURE(fill_constituents, JetArgs);
