// The full test of many candidates for links at once. One test is a long chain of roots and
// divisions, so a CPU gathers the hits of several and takes them through it in vectors.
#pragma once

#include "kernels/tracking/link_cuts.h"
#include "kernels/tracking/matches.h"

enum { TRIPLETS_AT_ONCE = MATCHES_IN_VECTORS ? 32 : 1 };

typedef struct {
  float x[TRIPLETS_AT_ONCE], y[TRIPLETS_AT_ONCE], z[TRIPLETS_AT_ONCE], r[TRIPLETS_AT_ONCE];
} BatchPoints;

typedef struct {
  int32_t count;
  BatchPoints first, middle, last;
  float theta_cut[TRIPLETS_AT_ONCE], dca_cut[TRIPLETS_AT_ONCE];
  int32_t outcome[TRIPLETS_AT_ONCE]; // a LinkCut
  // Whom each is for: a mask of candidates, its bit, and the cutflow to count it in or NULL.
  uint32_t *mask[TRIPLETS_AT_ONCE], bit[TRIPLETS_AT_ONCE];
  int64_t *cutflow[TRIPLETS_AT_ONCE];
} TripletBatch;

FORMULA void set_batch_point(BatchPoints *points, int32_t i, HitPoint point) {
  points->x[i] = point.x;
  points->y[i] = point.y;
  points->z[i] = point.z;
  points->r[i] = point.r;
}

FORMULA HitPoint batch_point(const BatchPoints *points, int32_t i) {
  const HitPoint point = {points->x[i], points->y[i], points->z[i], points->r[i]};
  return point;
}

// Clears the bits of those that fail, and empties the list. The cutflow has so far taken every
// candidate to fail the alignment.
INLINE_STEP void test_triplets(const LinkCuts *cuts, bool on_arc, TripletBatch *batch) {
  const int32_t count = min_i32(batch->count, TRIPLETS_AT_ONCE); // a bound that the compiler sees
  const LinkCuts limits = *cuts;
  for (int32_t i = 0; i < count; i++)
    batch->outcome[i] = first_failed_link_cut(
        &limits, on_arc, batch->theta_cut[i], batch->dca_cut[i], batch_point(&batch->first, i),
        batch_point(&batch->middle, i), batch_point(&batch->last, i));
  for (int32_t i = 0; i < count; i++) {
    *batch->mask[i] ^= batch->bit[i] * (batch->outcome[i] != LINK_PASSED);
    if (!batch->cutflow[i]) continue;
    batch->cutflow[i][LINK_ALIGNMENT]--;
    batch->cutflow[i][batch->outcome[i]]++;
  }
  batch->count = 0;
}
