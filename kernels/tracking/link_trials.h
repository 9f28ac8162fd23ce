// The full test of many candidates for links at once. One test is a long chain of roots and
// divisions, so a CPU gathers the hits of several and takes them through it in vectors.
#pragma once

#include "kernels/tracking/link_cuts.h"
#include "kernels/tracking/matches.h"

enum { TRIALS_AT_ONCE = MATCHES_IN_VECTORS ? 32 : 1 };

typedef struct {
  float x[TRIALS_AT_ONCE], y[TRIALS_AT_ONCE], z[TRIALS_AT_ONCE], r[TRIALS_AT_ONCE];
} TrialPoints;

typedef struct {
  int32_t count;
  TrialPoints first, middle, last;
  float theta_cut[TRIALS_AT_ONCE], dca_cut[TRIALS_AT_ONCE];
  int32_t outcome[TRIALS_AT_ONCE]; // a LinkCut
  // Whom each is for: a mask of candidates, its bit, and the cutflow to count it in or NULL.
  uint32_t *mask[TRIALS_AT_ONCE], bit[TRIALS_AT_ONCE];
  int64_t *cutflow[TRIALS_AT_ONCE];
} Trials;

FORMULA void set_trial_point(TrialPoints *points, int32_t i, HitPoint point) {
  points->x[i] = point.x;
  points->y[i] = point.y;
  points->z[i] = point.z;
  points->r[i] = point.r;
}

FORMULA HitPoint trial_point(const TrialPoints *points, int32_t i) {
  const HitPoint point = {points->x[i], points->y[i], points->z[i], points->r[i]};
  return point;
}

// Clears the bits of those that fail, and empties the list. The cutflow has so far taken every
// candidate to fail the alignment.
STEP void hold_trials(const LinkCuts *cuts, Trials *trials) {
  const int32_t count = min_i32(trials->count, TRIALS_AT_ONCE); // so a GPU keeps it in registers
  const LinkCuts limits = *cuts;
  for (int32_t i = 0; i < count; i++)
    trials->outcome[i] = first_failed_cut_of_points(
        &limits, trials->theta_cut[i], trials->dca_cut[i], trial_point(&trials->first, i),
        trial_point(&trials->middle, i), trial_point(&trials->last, i));
  for (int32_t i = 0; i < count; i++) {
    *trials->mask[i] ^= trials->bit[i] * (trials->outcome[i] != LINK_PASSED);
    if (!trials->cutflow[i]) continue;
    add_to_busy_sum(&trials->cutflow[i][LINK_ALIGNMENT], -1);
    add_to_busy_sum(&trials->cutflow[i][trials->outcome[i]], 1);
  }
  trials->count = 0;
}
