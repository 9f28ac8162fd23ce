// Matches reconstructed clusters to true showers, and sums up response and resolution.
#pragma once

#include "recoflow/cells.h"
#include "recoflow/launch.h"

#define SHOWER_MATCH_COLUMNS(COLUMN) \
  COLUMN(float, true_energy, "GeV", "Energy of the shower") \
  COLUMN(float, true_eta, "", "Pseudorapidity of the shower") \
  COLUMN(uint8_t, is_reference, "", "1 if it counts for the metrics") \
  COLUMN(int32_t, n_clusters, "", "Clusters matched to it") \
  COLUMN(float, response, "", "Their energy over the true energy") \
  COLUMN(float, delta_eta, "", "Their energy-weighted eta minus the true one") \
  COLUMN(float, delta_phi, "rad", "The same in phi")

VIEW(ShowerMatches, SHOWER_MATCH_COLUMNS);

#define MATCHED_CLUSTER_COLUMNS(COLUMN) \
  COLUMN(const float, energy) \
  COLUMN(const float, eta) \
  COLUMN(const float, phi)
VIEW(MatchedClusters, MATCHED_CLUSTER_COLUMNS);

typedef enum { SHOWERS_ALL, SHOWERS_ELECTROMAGNETIC, SHOWERS_HADRONIC } ShowerKinds;
typedef enum { MATCH_CONE, MATCH_LEADING } MatchRule;

// Every bin has these metrics, in this order. Bin 0 is all reference showers; the bins in energy
// follow, then those in eta.
enum {
  SHOWER_EFFICIENCY,
  SHOWER_RESPONSE,
  SHOWER_RESOLUTION,
  SHOWER_ETA_RESOLUTION,
  SHOWER_PHI_RESOLUTION,
  N_SHOWER_METRICS
};

// Tallies are integers: a response or an angle times this.
#define SHOWER_TALLY_SCALE 1e4

typedef struct {
  int32_t n_bins;
  const float *edges;
} ShowerBins;

typedef struct {
  float min_energy, max_eta, isolation;
  int32_t kinds; // ShowerKinds
  float radius;
  int32_t rule; // MatchRule
  ShowerBins energy_bins, eta_bins;
  float gev_per_unit; // of the clusters' energy

  Showers showers;
  ShowerMatches matches;
  MatchedClusters clusters;
  int64_t *tallies; // count, sum and sum of squares of each metric
} ShowerMatchArgs;

// One item is a shower.
KERNEL_SIGNATURE(match_showers, ShowerMatchArgs);
