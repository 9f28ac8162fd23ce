// Sorts each layer's hits into azimuth bins, so that a window in azimuth is a run of rows.
#pragma once

#include "kernels/launch.h"
#include "kernels/tracking/tables.h"

enum { MAX_PHI_BINS = 1024 };

// Bin 0 starts at phi = 0.
FORMULA int32_t phi_bin(int32_t iphi, int32_t n_bins) {
  return (int32_t)((uint32_t)(uint16_t)iphi * (uint32_t)n_bins / IPHI_TURN);
}

typedef struct {
  Hits hits;
  const int32_t *layer_starts;
  int32_t n_bins;
  BinnedHits binned;
  int32_t *bin_starts;
} PhiBinsArgs;

// Fills a binned row whose hit_row is set.
STEP void copy_binned_hit(const PhiBinsArgs *args, int32_t place) {
  const Hits *hits = &args->hits;
  const BinnedHits *binned = &args->binned;
  const int32_t row = binned->hit_row[place];
  const HitPoint point = {hits->x[row], hits->y[row], hits->z[row], hits->r[row]};
  const uint32_t iphi = (uint16_t)hits->iphi[row], size = (uint16_t)hits->size_y[row];
  binned->point[place] = point;
  binned->r[place] = point.r;
  binned->z[place] = point.z;
  binned->iphi_and_size[place] = (int32_t)(size << 16 | iphi);
  if (binned->hit) binned->hit[place] = hits->hit[row];
  if (binned->bin) binned->bin[place] = (int16_t)phi_bin((int32_t)iphi, args->n_bins);
}

KERNEL_SIGNATURE(bin_hits, PhiBinsArgs); // for each layer of each event
