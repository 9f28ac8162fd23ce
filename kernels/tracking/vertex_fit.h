// Fits and splits one vertex, in z alone. Sums run over its tracks in the order of their numbers.
// A warp works on a vertex: its threads compute the terms, and all add them up in that order.
#pragma once

#include "recoflow/team.h"

typedef struct {
  float vertex_pt_min, vertex_pt_max;
  int32_t vertex_min_layers, vertex_min_neighbours;
  float vertex_eps, vertex_err_max, vertex_chi2_max;
  float vertex_first_fit_chi2, vertex_split_chi2, vertex_final_fit_chi2;
  int32_t vertex_split_min_ndof, vertex_split_iterations;
  float vertex_split_separation;
  bool vertex_tie_break;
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

// Every thread takes each turn. Past the last track, track_at() gives an outlier.
#define FOR_TRACKS(i, count) \
  for (int32_t i = warp_lane(); i - warp_lane() < (count); i += WARP_WIDTH)

STEP VertexTrack track_at(const VertexTrack *tracks, int32_t count, int32_t i) {
  const VertexTrack none = {0, 1, 0, OUTLIER};
  return i < count ? tracks[i] : none;
}

// The weight of one side's tracks, and their weighted mean distance from `origin`.
typedef struct {
  float weight, mean;
} Centre;

STEP Centre centre_of(const VertexTrack *tracks, int32_t count, int32_t side, float origin) {
  float weight = 0, moment = 0;
  FOR_TRACKS (i, count) {
    const VertexTrack track = track_at(tracks, count, i);
    const float own = 1 / track.variance;
    weight = warp_add_in_order(weight, track.side == side ? own : 0);
    moment = warp_add_in_order(moment, track.side == side ? (track.z - origin) * own : 0);
  }
  const Centre centre = {weight, moment / weight};
  return centre;
}

// The weighted mean of one side's tracks. Those beyond max_chi2 then leave it for good, but the
// mean stays as it is.
STEP VertexFit fit_vertex(VertexTrack *tracks, int32_t count, int32_t side, float max_chi2) {
  const Centre centre = centre_of(tracks, count, side, 0);
  VertexFit fit = {centre.mean, 0, 0, 0, 0};
  FOR_TRACKS (i, count) {
    const VertexTrack track = track_at(tracks, count, i);
    const float distance = fit.z - track.z, chi2 = distance * (distance / track.variance);
    const bool stays = track.side == side && chi2 <= max_chi2;
    if (track.side == side && !stays) tracks[i].side = OUTLIER;
    fit.chi2 = warp_add_in_order(fit.chi2, stays ? chi2 : 0);
    fit.sum_pt2 = warp_add_in_order(fit.sum_pt2, stays ? track.pt2 : 0);
    fit.ndof += stays;
  }
  fit.ndof = (int32_t)warp_sum_i64(fit.ndof) - 1;
  fit.error =
      sqrtf(1 / (fit.ndof > 0 ? centre.weight * ((float)fit.ndof / fit.chi2) : centre.weight));
  return fit;
}

// Puts each track on the side whose mean is nearer; true if any changed sides.
STEP bool choose_sides(VertexTrack *tracks, int32_t count, float z, Centre low, Centre high) {
  bool changed = false;
  FOR_WARP (i, 0, count) {
    const float distance = tracks[i].z - z;
    const int32_t side = !(fabsf(distance - low.mean) < fabsf(distance - high.mean));
    if (tracks[i].side == OUTLIER || tracks[i].side == side) continue;
    tracks[i].side = side;
    changed = true;
  }
  return warp_any(changed);
}

// Two-means clustering from the tracks below and above the vertex. True if the halves end up
// significantly apart; otherwise all tracks are back on side 0.
STEP bool split_vertex(const VertexParams *params, VertexTrack *tracks, int32_t count,
                       const VertexFit *fit) {
  if (fit->ndof < params->vertex_split_min_ndof ||
      !(fit->chi2 >= params->vertex_split_chi2 * (float)fit->ndof))
    return false;
  FOR_WARP (i, 0, count)
    if (tracks[i].side != OUTLIER) tracks[i].side = !(tracks[i].z - fit->z < 0);
  Centre low, high;
  int32_t iterations = 0;
  do {
    low = centre_of(tracks, count, 0, fit->z);
    high = centre_of(tracks, count, 1, fit->z);
  } while (low.weight > 0 && high.weight > 0 && choose_sides(tracks, count, fit->z, low, high) &&
           ++iterations < params->vertex_split_iterations);
  const float gap = low.mean - high.mean; // NaN if a side is empty
  if (gap * gap / (1 / low.weight + 1 / high.weight) >= params->vertex_split_separation)
    return true;
  FOR_WARP (i, 0, count) tracks[i].side = min_i32(tracks[i].side, 0);
  return false;
}
