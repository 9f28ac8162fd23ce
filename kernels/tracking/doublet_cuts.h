// The cuts that two hits must pass to be a doublet.
#pragma once

#include "kernels/tracking/tables.h"

typedef enum {
  DOUBLET_Z_WINDOW,
  DOUBLET_AZIMUTH,
  DOUBLET_ORIGIN,
  DOUBLET_MOMENTUM,
  DOUBLET_CLUSTER_SIZE,
  DOUBLET_PASSED,
} DoubletCut;

#define DOUBLET_CUT_NAMES "z_window azimuth origin momentum cluster_size"

enum { ANGLE_PER_IPHI = 1 << 16 };

// A layer pair with its cuts. Lengths are in cm, cluster sizes in eighths of a pixel.
typedef struct {
  int32_t inner, outer; // layers
  int32_t rank;         // among the active pairs that leave the inner layer
  bool active;
  bool starts;        // a track may start with it
  bool predicts_size; // from the slope; otherwise the two hits' sizes are compared
  int32_t skips_origin, skips_momentum;
  float z_min, z_max;
  int32_t phi_cut;
  float dr_max, z0_cut;
  float diameter_squared; // of the track with the least transverse momentum
  float min_size, max_dsize, size_per_slope;
  int32_t modules_per_ladder; // if not 0, sizes on the inner layer's odd ladders are not trusted
} PairCuts;

typedef struct {
  int32_t n_layers, n_pairs;
  const PairCuts *pairs;
  // The active pairs whose inner layer is l are leaving[leaving_starts[l]] and on, in rising order.
  const int32_t *leaving_starts, *leaving;
  const int32_t *pair_between; // [inner * n_layers + outer]
} LayerGraph;

FORMULA int32_t pair_of(const LayerGraph *graph, const Hits *hits, DoubletEnds ends) {
  return graph->pair_between[hits->layer[ends.inner] * graph->n_layers + hits->layer[ends.outer]];
}

// An inner hit with all that follows from it alone.
typedef struct {
  DoubletHit hit;
  float max_dsize;
  uint32_t failures; // bit c is set if it fails DoubletCut c with every outer hit
} InnerHit;

FORMULA uint32_t failure_unless(int32_t passes, DoubletCut cut) { return passes ? 0 : 1u << cut; }

FORMULA InnerHit as_inner_hit(const PairCuts *cuts, DoubletHit hit, int32_t module) {
  const bool odd_ladder = cuts->modules_per_ladder && module / cuts->modules_per_ladder % 2;
  const bool trusted = (hit.size >= 0) & !odd_ladder;
  const bool too_short = trusted & (hit.size > 0) & (hit.size < cuts->min_size);
  const InnerHit inner = {
      hit, trusted ? cuts->max_dsize : INFINITY,
      failure_unless((cuts->z_min <= hit.z) & (hit.z <= cuts->z_max), DOUBLET_Z_WINDOW) |
          failure_unless(!too_short, DOUBLET_CLUSTER_SIZE)};
  return inner;
}

// The difference in azimuth, in units of iphi / ANGLE_PER_IPHI. It is exact.
FORMULA float angle_between(DoubletHit a, DoubletHit b) {
  return fabsf((float)(int32_t)(a.angle - b.angle));
}

// The line through both hits meets the beam at z0 = (z_i r_o - r_i z_o) / dr.
FORMULA int32_t points_at_origin(const PairCuts *cuts, DoubletHit inner, DoubletHit outer) {
  const float dr = outer.r - inner.r;
  return (dr >= 0) & (dr <= cuts->dr_max) &
         (fabsf(inner.z * outer.r - inner.r * outer.z) <= cuts->z0_cut * dr);
}

// A circle of diameter D through the beam line and both hits has D^2 = r_i r_o + dr^2 / dphi^2.
FORMULA int32_t is_stiff_enough(const PairCuts *cuts, DoubletHit inner, DoubletHit outer) {
  const float dr = outer.r - inner.r;
  const float dphi = angle_between(inner, outer) * (RADIANS_PER_IPHI / (float)ANGLE_PER_IPHI);
  return dphi * dphi * (cuts->diameter_squared - inner.r * outer.r) <= dr * dr;
}

// A track of slope dz/dr leaves a cluster of length size_per_slope |dz/dr| in a barrel.
FORMULA int32_t has_predicted_size(const PairCuts *cuts, const InnerHit *inner, DoubletHit outer) {
  const float slope = fabsf((inner->hit.z - outer.z) / (inner->hit.r - outer.r));
  const float size = truncf(slope * cuts->size_per_slope + 0.5f);
  return (fabsf(inner->hit.size - size) <= inner->max_dsize) | (inner->max_dsize == INFINITY);
}

FORMULA int32_t has_similar_size(const InnerHit *inner, DoubletHit outer) {
  return (outer.size <= 0) | (fabsf(outer.size - inner->hit.size) <= inner->max_dsize);
}

// Which cuts a test includes. The search passes constants, and so gets a loop for each case.
typedef struct {
  int32_t skips_origin, skips_momentum;
  bool predicts_size, compares_sizes;
} DoubletTests;

FORMULA DoubletTests tests_of(const PairCuts *cuts) {
  const DoubletTests tests = {cuts->skips_origin, cuts->skips_momentum, cuts->predicts_size,
                              !cuts->predicts_size};
  return tests;
}

// Bit c is set if the hits fail DoubletCut c.
FORMULA uint32_t doublet_failures(const PairCuts *cuts, DoubletTests tests, const InnerHit *inner,
                                  DoubletHit outer) {
  const DoubletHit hit = inner->hit;
  const float max_angle = (float)cuts->phi_cut * (float)ANGLE_PER_IPHI;
  return inner->failures | failure_unless(angle_between(hit, outer) <= max_angle, DOUBLET_AZIMUTH) |
         failure_unless(tests.skips_origin | points_at_origin(cuts, hit, outer), DOUBLET_ORIGIN) |
         failure_unless(tests.skips_momentum | is_stiff_enough(cuts, hit, outer),
                        DOUBLET_MOMENTUM) |
         failure_unless(tests.predicts_size    ? has_predicted_size(cuts, inner, outer)
                        : tests.compares_sizes ? has_similar_size(inner, outer)
                                               : true,
                        DOUBLET_CLUSTER_SIZE);
}

FORMULA DoubletHit doublet_hit(const Hits *hits, int32_t row) {
  const DoubletHit hit = {hits->r[row], hits->z[row], (uint32_t)hits->iphi[row] * ANGLE_PER_IPHI,
                          (float)hits->size_y[row]};
  return hit;
}

// For any two rows of the hits, of which it reads r, z, iphi, size_y and module.
FORMULA DoubletCut first_failed_doublet_cut(const PairCuts *cuts, const Hits *hits,
                                            int32_t inner_row, int32_t outer_row) {
  const InnerHit inner = as_inner_hit(cuts, doublet_hit(hits, inner_row), hits->module[inner_row]);
  const uint32_t failures =
      doublet_failures(cuts, tests_of(cuts), &inner, doublet_hit(hits, outer_row));
  int cut = 0;
  while (cut < DOUBLET_PASSED && !(failures >> cut & 1)) cut++;
  return (DoubletCut)cut;
}
