// Where a cluster is, given its fractions. A position is kept as an offset from the seed, which is
// exactly zero while no other rechit has weight, so rounding never looks like a move.
#pragma once

#include "kernels/pf/walk.h"

typedef struct {
  Vector sum;
  float weight;
} Mean;

FORMULA Mean mean_at_seed(float weight) {
  const Mean mean = {{0.0f, 0.0f, 0.0f}, weight};
  return mean;
}

FORMULA void add_to_mean(Mean *mean, Vector offset, float weight) {
  mean->sum = plus(mean->sum, times(offset, weight));
  mean->weight += weight;
}

FORMULA Vector mean_offset(Mean mean) { return times(mean.sum, 1.0f / mean.weight); }

// Adds four position neighbours, each with the weight ln(fraction * height) if that is positive.
// The others go through the same steps with 3 / 1, as a GPU is slow to divide 0 or by infinity.
STEP void add_near_sharers(const ClusterArgs *args, const NearSharers *near, ClusterState state,
                           Vector home, Mean *mean) {
  const SharingRules *rules = &args->rules;
  float totals[N_SIDES], weights[N_SIDES];
  UNROLL
  for (int i = 0; i < N_SIDES; i++) totals[i] = args->placed[near->place[i]].total;
  VECTOR_LOOP
  for (int i = 0; i < N_SIDES; i++) {
    const float weight = weight_on(state, vector_of(near->x[i], near->y[i], near->z[i]));
    const bool counts =
        keeps_fraction(weight, rules->dominant_fraction * totals[i],
                       rules->far_profile * state.energy, rules->min_fraction * totals[i]) &
        (weight * near->height[i] > totals[i]);
    const float ratio = (counts ? weight * near->height[i] : 3.0f) / (counts ? totals[i] : 1.0f);
    weights[i] = log_weight(ratio) * (counts ? 1.0f : 0.0f);
  }
  UNROLL
  for (int i = 0; i < N_SIDES; i++)
    add_to_mean(mean, minus(vector_of(near->x[i], near->y[i], near->z[i]), home), weights[i]);
}

// The mean of the seed and its position neighbours, weighted by max(0, ln(fraction * energy /
// position scale)), for a cluster that shares its topo cluster. It is in the units of a Point.
STEP Vector shared_offset(const ClusterArgs *args, int32_t seed, ClusterState state, Vector home) {
  const NearSharers *near = near_sharers_of(args, seed);
  Mean mean = mean_at_seed(args->fits[seed].weight);
  NO_UNROLL
  for (int left = args->rules.n_near; left > 0; left -= N_SIDES)
    add_near_sharers(args, near++, state, home, &mean);
  return mean_offset(mean);
}

// The same over all its rechits, for the only cluster of a topo cluster.
STEP Vector sole_offset(const ClusterArgs *args, int32_t seed, Vector home) {
  Mean mean = mean_at_seed(0.0f);
  for (Walk walk = start_walk(args, seed); walk.place >= 0; continue_walk(args, &walk))
    add_to_mean(&mean, minus(args->points[walk.place].at, home),
                log_weight(walk.fraction * args->placed[walk.place].height));
  return mean_offset(mean);
}

STEP int32_t cell_at_place(const ClusterArgs *args, int32_t place) {
  return args->rechits.cell[args->placed[place].rechit];
}

// The cell that gives a cluster most energy; the lowest on a tie.
STEP int32_t leading_cell(const ClusterArgs *args, int32_t seed) {
  int32_t leading = 0;
  float most = 0.0f;
  for (Walk walk = start_walk(args, seed); walk.place >= 0; continue_walk(args, &walk)) {
    const int32_t cell = cell_at_place(args, walk.place);
    const float share = walk.fraction * args->points[walk.place].energy;
    if (share > most || (share == most && cell < leading)) {
      leading = cell;
      most = share;
    }
  }
  return leading;
}

// In cm: the mean of all its crystals at the shower's depth, with weights
// max(0, log_weight_offset + ln(share / energy)), or with the shares if all of those are 0.
STEP Vector depth_corrected_offset(const ClusterArgs *args, int32_t seed, float energy) {
  const float distance = shower_distance(&args->crystals[leading_cell(args, seed)],
                                         args->rules.radiation_length, energy);
  Mean logarithmic = mean_at_seed(0.0f), linear = logarithmic;
  for (Walk walk = start_walk(args, seed); walk.place >= 0; continue_walk(args, &walk)) {
    const int32_t cell = cell_at_place(args, walk.place);
    const float share = walk.fraction * args->points[walk.place].energy;
    const Vector offset = plus(minus(cell_position(&args->cells[cell]), args->fits[seed].seed),
                               into_crystal(&args->crystals[cell], distance));
    add_to_mean(&logarithmic, offset,
                max_f32(0.0f, args->rules.log_weight_offset + log_f32(share / energy)));
    add_to_mean(&linear, offset, share);
  }
  return mean_offset(logarithmic.weight > 0.0f ? logarithmic : linear);
}
