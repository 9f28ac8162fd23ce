// Turns hits into measurements, and sorts each layer's into bins of azimuth and of z or r.
#pragma once

#include "recoflow/following.h"
#include "recoflow/launch.h"

// clang-format off
// What it reads.
#define GRIDDED_HIT_COLUMNS(COLUMN) \
  COLUMN(const int32_t, hit) COLUMN(const float, x) COLUMN(const float, y) COLUMN(const float, z) \
  COLUMN(const float, var_x) COLUMN(const float, var_y) COLUMN(const int32_t, sensor)
VIEW(GriddedHits, GRIDDED_HIT_COLUMNS);

// What it writes.
VIEW(Measurements, MEASUREMENT_COLUMNS);
VIEW(RowList, GRID_COLUMNS);
VIEW(LargestErrors, LAYER_ERROR_COLUMNS);
// clang-format on

typedef struct {
  Tracker tracker;
  const ModuleFrame *frames; // without them, modules lie along their layers
  GriddedHits hits;
  const int32_t *layer_starts;
  int32_t *bins, *ranks; // by hit
  Measurements measurements;
  RowList grid;
  int32_t *grid_starts;
  LargestErrors errors;
  int64_t *off_surface; // by event: hits beyond edge_margin of their surface
} GridArgs;

KERNEL_SIGNATURE(fill_grid, GridArgs); // for each layer of each event

// `iphi` may be of the next turn, and the bin then is too.
FORMULA int32_t azimuth_bin(const Tracker *tracker, int32_t iphi) {
  return iphi * tracker->azimuth_bins / IPHI_TURN;
}

// Those beyond the surface's bounds are in its outer bins.
FORMULA int32_t length_bin(const Tracker *tracker, const Surface *surface, float length) {
  const float bins = (float)tracker->length_bins;
  const float bin = (length - surface->low) * bins / (surface->high - surface->low);
  return (int32_t)min_f32(max_f32(bin, 0), bins - 1);
}
