// Sorts each layer's hits into azimuth bins, so that a window in azimuth is a run of rows.
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "kernels/tracking/layout.h"
#include "recoflow/launch.h"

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

// Fills the binned rows of a layer, whose hit_row is set.
STEP void copy_binned_hits(const PhiBinsArgs *args, int32_t begin, int32_t end) {
  const Hits *hits = &args->hits;
  const BinnedHits *binned = &args->binned;
  FOR_GROUP (place, begin, end) {
    const int32_t row = binned->hit_row[place];
    const DoubletHit hit = doublet_hit(hits, row);
    const HitPoint point = {hits->x[row], hits->y[row], hit.z, hit.r};
    binned->point[place] = point;
    set_searched_hit(binned, place, hit);
    if (binned->hit) binned->hit[place] = hits->hit[row];
    if (binned->bin) binned->bin[place] = (int16_t)phi_bin(hits->iphi[row], args->n_bins);
  }
  const DoubletHit padding = {0, 0, 0, 0};
  if (begin < end && end == hits->rows.count)
    FOR_GROUP (i, 0, MATCH_PADDING) set_searched_hit(binned, (int64_t)end + i, padding);
}

KERNEL_SIGNATURE(bin_hits, PhiBinsArgs); // for each layer of each event
