// Fits and splits one vertex, in z alone. Sums run over its tracks in the order of their numbers.
#pragma once

#include "kernels/portable.h"

typedef struct {
  float vertex_pt_min, vertex_pt_max;
  int32_t vertex_min_layers, vertex_min_neighbours;
  float vertex_eps, vertex_err_max, vertex_chi2_max;
  float vertex_first_fit_chi2, vertex_split_chi2, vertex_final_fit_chi2;
  int32_t vertex_split_min_ndof, vertex_split_iterations;
  float vertex_split_separation;
} VertexParams;

enum { OUTLIER = -1 };

typedef struct ALIGNED(16) {
  float z, variance, pt2;
  int32_t side; // 0, or 1 after a split, or OUTLIER
} VertexTrack;

typedef struct {
  float z, error, chi2, sum_pt2;
  int32_t ndof; // -1 if no track is left
} VertexFit;

// The weighted mean of one side's tracks. Those beyond max_chi2 then leave it for good, but the
// mean stays as it is.
FORMULA VertexFit fit_vertex(VertexTrack *tracks, int32_t count, int32_t side, float max_chi2) {
  float weight = 0, moment = 0;
  for (int32_t i = 0; i < count; i++) {
    const VertexTrack track = tracks[i];
    const float own = 1 / track.variance;
    if (track.side == side) weight += own, moment += track.z * own;
  }
  VertexFit fit = {moment / weight, 0, 0, 0, -1};
  for (int32_t i = 0; i < count; i++) {
    const VertexTrack track = tracks[i];
    const float distance = fit.z - track.z, chi2 = distance * (distance / track.variance);
    if (track.side != side) continue;
    if (chi2 <= max_chi2)
      fit.chi2 += chi2, fit.sum_pt2 += track.pt2, fit.ndof++;
    else
      tracks[i].side = OUTLIER;
  }
  if (fit.ndof > 0) weight *= (float)fit.ndof / fit.chi2;
  fit.error = sqrtf(1 / weight);
  return fit;
}

// The weights and mean distances from the vertex of both sides.
typedef struct {
  float low_weight, high_weight, low, high;
} Halves;

FORMULA Halves weigh_halves(const VertexTrack *tracks, int32_t count, float z) {
  Halves halves = {0, 0, 0, 0};
  for (int32_t i = 0; i < count; i++) {
    const VertexTrack track = tracks[i];
    const float weight = 1 / track.variance, moment = (track.z - z) * weight;
    if (track.side == 0) halves.low_weight += weight, halves.low += moment;
    if (track.side == 1) halves.high_weight += weight, halves.high += moment;
  }
  halves.low /= halves.low_weight;
  halves.high /= halves.high_weight;
  return halves;
}

// Puts each track on the side whose mean is nearer; true if any changed sides.
FORMULA bool choose_sides(VertexTrack *tracks, int32_t count, float z, Halves halves) {
  bool changed = false;
  for (int32_t i = 0; i < count; i++) {
    const float distance = tracks[i].z - z;
    const int32_t side = !(fabsf(distance - halves.low) < fabsf(distance - halves.high));
    if (tracks[i].side == OUTLIER || tracks[i].side == side) continue;
    tracks[i].side = side;
    changed = true;
  }
  return changed;
}

// Two-means clustering from the tracks below and above the vertex. True if the halves end up
// significantly apart; otherwise all tracks are back on side 0.
FORMULA bool split_vertex(const VertexParams *params, VertexTrack *tracks, int32_t count,
                          const VertexFit *fit) {
  if (fit->ndof < params->vertex_split_min_ndof ||
      !(fit->chi2 >= params->vertex_split_chi2 * (float)fit->ndof))
    return false;
  for (int32_t i = 0; i < count; i++)
    if (tracks[i].side != OUTLIER) tracks[i].side = !(tracks[i].z - fit->z < 0);
  Halves halves;
  int32_t iterations = 0;
  do halves = weigh_halves(tracks, count, fit->z);
  while (halves.low_weight > 0 && halves.high_weight > 0 &&
         choose_sides(tracks, count, fit->z, halves) &&
         ++iterations < params->vertex_split_iterations);
  const float gap = halves.low - halves.high; // NaN if a side is empty
  if (gap * gap / (1 / halves.low_weight + 1 / halves.high_weight) >=
      params->vertex_split_separation)
    return true;
  for (int32_t i = 0; i < count; i++) tracks[i].side = min_i32(tracks[i].side, 0);
  return false;
}
