// A counting sort of each layer's hits by azimuth, so that a window in azimuth is a run of rows.
// Within a bin the hits come last to first. The plain loop is
//
//   for each layer, and each of its bins
//     for each hit of the layer, last to first
//       if phi_bin() of the hit is this bin: append it
#pragma once

#include "recoflow/team.h"
#include "recoflow/tracking.h"

enum { MAX_PHI_BINS = 1024 };

// clang-format off
// What it reads.
#define UNBINNED_HIT_COLUMNS(COLUMN) \
  COLUMN(const int32_t, hit) COLUMN(const float, x) COLUMN(const float, y) COLUMN(const float, z) \
  COLUMN(const float, r) COLUMN(const int16_t, iphi) COLUMN(const int16_t, size_y)
VIEW(UnbinnedHits, UNBINNED_HIT_COLUMNS);

// What it writes.
VIEW(BinnedHits, BINNED_HIT_COLUMNS);
// clang-format on

typedef struct {
  UnbinnedHits hits;
  const int32_t *layer_starts;
  int32_t n_bins;
  BinnedHits binned;
  int32_t *bin_starts;
} PhiBinsArgs;

// Fills the binned rows of a layer, whose hit_row is set.
STEP void copy_binned_hits(const PhiBinsArgs *args, int32_t begin, int32_t end) {
  const UnbinnedHits *hits = &args->hits;
  const BinnedHits *binned = &args->binned;
  FOR_GROUP (place, begin, end) {
    const int32_t row = binned->hit_row[place];
    const DoubletHit hit =
        doublet_hit(hits->r[row], hits->z[row], hits->iphi[row], hits->size_y[row]);
    const HitPoint point = {hits->x[row], hits->y[row], hit.z, hit.r};
    binned->point[place] = point;
    store_searched(binned->searched, binned->rows.count, place, hit);
    if (binned->hit) binned->hit[place] = hits->hit[row];
    if (binned->bin) binned->bin[place] = (int16_t)phi_bin(hits->iphi[row], args->n_bins);
  }
  const DoubletHit padding = {0, 0, 0, 0};
  if (begin < end && end == hits->rows.count)
    FOR_GROUP (i, 0, MATCH_PADDING)
      store_searched(binned->searched, binned->rows.count, (int64_t)end + i, padding);
}

KERNEL_SIGNATURE(bin_hits, PhiBinsArgs); // for each layer of each event
