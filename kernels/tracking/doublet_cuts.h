// The cuts that two hits must pass to be a doublet.
#pragma once

#include "recoflow/tracking.h"
#include "recoflow/tracking/arcs.h"

typedef enum {
  DOUBLET_Z_WINDOW,
  DOUBLET_AZIMUTH,
  DOUBLET_ORIGIN,
  DOUBLET_MOMENTUM,
  DOUBLET_CLUSTER_SIZE,
  DOUBLET_PASSED,
} DoubletCut;

#define DOUBLET_CUT_NAMES "z_window azimuth origin momentum cluster_size"

// `layers` is the hits' column. It serves binned rows too, since a layer has the same range in
// both.
FORMULA int32_t pair_of(const LayerGraph *graph, const int16_t *layers, DoubletEnds ends) {
  return graph->pair_between[layers[ends.inner] * graph->n_layers + layers[ends.outer]];
}

// An inner hit with all that follows from it alone.
typedef struct {
  DoubletHit hit;
  float max_dsize;
  bool in_z_window, long_enough;
} InnerHit;

FORMULA InnerHit as_inner_hit(const PairCuts *cuts, DoubletHit hit, int32_t module) {
  const bool odd_ladder = cuts->modules_per_ladder && module / cuts->modules_per_ladder % 2;
  const bool trusted = (hit.size >= 0) & !odd_ladder;
  const bool in_z_window = (cuts->z_min <= hit.z) & (hit.z <= cuts->z_max);
  const bool too_short = trusted & (hit.size > 0) & (hit.size < cuts->min_size);
  const InnerHit inner = {hit, trusted ? cuts->max_dsize : INFINITY, in_z_window, !too_short};
  return inner;
}

// The difference in azimuth, in units of iphi / ANGLE_PER_IPHI. It is exact.
FORMULA float angle_between(DoubletHit a, DoubletHit b) {
  return fabsf((float)(int32_t)(a.angle - b.angle));
}

FORMULA bool is_close_in_azimuth(const PairCuts *cuts, DoubletHit inner, DoubletHit outer) {
  return angle_between(inner, outer) <= (float)cuts->phi_cut * (float)ANGLE_PER_IPHI;
}

// The line through both hits meets the beam at z0 = (z_i r_o - r_i z_o) / dr.
FORMULA bool points_at_origin(const PairCuts *cuts, DoubletHit inner, DoubletHit outer) {
  const float dr = outer.r - inner.r;
  return (dr >= cuts->dr_min) & (dr <= cuts->dr_max) &
         (fabsf(inner.z * outer.r - inner.r * outer.z) <= cuts->z0_cut * dr + cuts->z0_slack);
}

// A circle of diameter D through the beam line and both hits has D^2 = r_i r_o + dr^2 / dphi^2.
FORMULA bool is_stiff_enough(const PairCuts *cuts, DoubletHit inner, DoubletHit outer) {
  const float dr = outer.r - inner.r;
  const float dphi = angle_between(inner, outer) * (RADIANS_PER_IPHI / (float)ANGLE_PER_IPHI);
  return dphi * dphi * (cuts->diameter_squared - inner.r * outer.r) <= dr * dr;
}

FORMULA bool passes_on_arc(const PairCuts *cuts, DoubletCut cut, DoubletHit inner,
                           DoubletHit outer) {
  const Arcs arcs = arcs_of(
      inner.r, outer.r, angle_between(inner, outer) * (RADIANS_PER_IPHI / (float)ANGLE_PER_IPHI));
  if (cut == DOUBLET_MOMENTUM)
    return cuts->diameter_squared * arcs.sine * arcs.sine <= arcs.chord_squared;
  const float dr = outer.r - inner.r;
  return (dr >= cuts->dr_min) & (dr <= cuts->dr_max) &
         (fabsf(scaled_z0(arcs, inner.z, outer.z)) <= cuts->z0_cut * arcs.dphi + cuts->z0_slack);
}

// A track of slope dz/dr leaves a cluster of length size_per_slope |dz/dr| in a barrel.
FORMULA bool has_predicted_size(const PairCuts *cuts, const InnerHit *inner, DoubletHit outer) {
  const float slope = fabsf((inner->hit.z - outer.z) / (inner->hit.r - outer.r));
  const float size = min_f32(truncf(slope * cuts->size_per_slope + 0.5f), INFINITY); // never NaN
  return fabsf(inner->hit.size - size) <= inner->max_dsize;
}

FORMULA bool has_similar_size(const InnerHit *inner, DoubletHit outer) {
  return (outer.size <= 0) | (fabsf(outer.size - inner->hit.size) <= inner->max_dsize);
}

// The cuts from DOUBLET_AZIMUTH to DOUBLET_MOMENTUM together. `on_arc` is cuts->arc_length, as a
// constant that the compiler sees.
FORMULA bool has_doublet_shape(const PairCuts *cuts, bool on_arc, DoubletHit inner,
                               DoubletHit outer) {
  const bool close = is_close_in_azimuth(cuts, inner, outer);
  if (on_arc) {
    const bool pointing = passes_on_arc(cuts, DOUBLET_ORIGIN, inner, outer);
    return close & pointing & passes_on_arc(cuts, DOUBLET_MOMENTUM, inner, outer);
  }
  const bool pointing = points_at_origin(cuts, inner, outer);
  return close & pointing & is_stiff_enough(cuts, inner, outer);
}

// What a cut asks of both hits together. DOUBLET_CLUSTER_SIZE also asks for long_enough.
FORMULA bool passes_doublet_cut(const PairCuts *cuts, bool on_arc, DoubletCut cut,
                                const InnerHit *inner, DoubletHit outer) {
  if (cut == DOUBLET_AZIMUTH) return is_close_in_azimuth(cuts, inner->hit, outer);
  if (on_arc && cut != DOUBLET_CLUSTER_SIZE) return passes_on_arc(cuts, cut, inner->hit, outer);
  if (cut == DOUBLET_ORIGIN) return points_at_origin(cuts, inner->hit, outer);
  if (cut == DOUBLET_MOMENTUM) return is_stiff_enough(cuts, inner->hit, outer);
  return cuts->predicts_size ? has_predicted_size(cuts, inner, outer)
                             : has_similar_size(inner, outer);
}

// For any two hits.
FORMULA DoubletCut first_failed_doublet_cut(const PairCuts *cuts, InnerHit inner,
                                            DoubletHit outer) {
  if (!inner.in_z_window) return DOUBLET_Z_WINDOW;
  for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++)
    if (!passes_doublet_cut(cuts, cuts->arc_length, (DoubletCut)cut, &inner, outer))
      return (DoubletCut)cut;
  return inner.long_enough ? DOUBLET_PASSED : DOUBLET_CLUSTER_SIZE;
}
