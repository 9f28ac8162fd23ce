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

enum { ANY_SIZE = 1 << 30 };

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
  int32_t min_size, max_dsize;
  float size_per_slope;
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

typedef struct {
  float r, z;
  int32_t iphi; // only its low 16 bits count
  int32_t size;
} DoubletHit;

// An inner hit with all that follows from it alone.
typedef struct {
  DoubletHit hit;
  int32_t max_dsize;
  uint32_t failures; // bit c is set if it fails DoubletCut c with every outer hit
} InnerHit;

FORMULA uint32_t failure_unless(int32_t passes, DoubletCut cut) { return passes ? 0 : 1u << cut; }

FORMULA InnerHit as_inner_hit(const PairCuts *cuts, DoubletHit hit, int32_t module) {
  const bool odd_ladder = cuts->modules_per_ladder && module / cuts->modules_per_ladder % 2;
  const bool trusted = hit.size >= 0 && !odd_ladder;
  const bool too_short = trusted && hit.size > 0 && hit.size < cuts->min_size;
  const InnerHit inner = {
      hit, trusted ? cuts->max_dsize : ANY_SIZE,
      failure_unless(cuts->z_min <= hit.z && hit.z <= cuts->z_max, DOUBLET_Z_WINDOW) |
          failure_unless(!too_short, DOUBLET_CLUSTER_SIZE)};
  return inner;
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
  const float dphi = (float)iphi_distance(inner.iphi, outer.iphi) * RADIANS_PER_IPHI;
  return dphi * dphi * (cuts->diameter_squared - inner.r * outer.r) <= dr * dr;
}

FORMULA int32_t is_within(int32_t difference, int32_t limit) {
  return (difference < 0 ? -difference : difference) <= limit;
}

// A track of slope dz/dr leaves a cluster of length size_per_slope |dz/dr| in a barrel.
FORMULA int32_t has_predicted_size(const PairCuts *cuts, const InnerHit *inner, DoubletHit outer) {
  const float slope = fabsf((inner->hit.z - outer.z) / (inner->hit.r - outer.r));
  const float size = min_f32(slope * cuts->size_per_slope + 0.5f, (float)(ANY_SIZE / 2));
  return is_within(inner->hit.size - (int32_t)size, inner->max_dsize);
}

FORMULA int32_t has_similar_size(const InnerHit *inner, DoubletHit outer) {
  return (outer.size <= 0) | is_within(outer.size - inner->hit.size, inner->max_dsize);
}

// Bit c is set if the hits fail DoubletCut c. `predicts_size` is the pair's own, passed apart so
// that a search can be compiled for each value.
FORMULA uint32_t doublet_failures(const PairCuts *cuts, bool predicts_size, const InnerHit *inner,
                                  DoubletHit outer) {
  const DoubletHit hit = inner->hit;
  return inner->failures |
         failure_unless(iphi_distance(hit.iphi, outer.iphi) <= cuts->phi_cut, DOUBLET_AZIMUTH) |
         failure_unless(cuts->skips_origin | points_at_origin(cuts, hit, outer), DOUBLET_ORIGIN) |
         failure_unless(cuts->skips_momentum | is_stiff_enough(cuts, hit, outer),
                        DOUBLET_MOMENTUM) |
         failure_unless(predicts_size ? has_predicted_size(cuts, inner, outer)
                                      : has_similar_size(inner, outer),
                        DOUBLET_CLUSTER_SIZE);
}

FORMULA DoubletHit doublet_hit(const Hits *hits, int32_t row) {
  const DoubletHit hit = {hits->r[row], hits->z[row], hits->iphi[row], hits->size_y[row]};
  return hit;
}

// For any two rows of the hits, of which it reads r, z, iphi, size_y and module.
FORMULA DoubletCut first_failed_doublet_cut(const PairCuts *cuts, const Hits *hits,
                                            int32_t inner_row, int32_t outer_row) {
  const InnerHit inner = as_inner_hit(cuts, doublet_hit(hits, inner_row), hits->module[inner_row]);
  const uint32_t failures =
      doublet_failures(cuts, cuts->predicts_size, &inner, doublet_hit(hits, outer_row));
  int cut = 0;
  while (cut < DOUBLET_PASSED && !(failures >> cut & 1)) cut++;
  return (DoubletCut)cut;
}
