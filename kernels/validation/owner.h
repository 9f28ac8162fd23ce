// Matching by hits, for tracks and for ntuplets alike.
#pragma once

#include "recoflow/portable.h"

// The owner of at least `min_share` (over a half) of these hits, or -1.
FORMULA int32_t owner_of_most(const int32_t *owners, const int32_t *hit_rows, int32_t n_hits,
                              double min_share) {
  for (int32_t first = 0; 2 * first < n_hits; first++) {
    const int32_t owner = owners[hit_rows[first]];
    int32_t owned = 0;
    for (int32_t i = first; i < n_hits; i++) owned += owners[hit_rows[i]] == owner;
    if ((double)owned / n_hits >= min_share) return owner;
  }
  return -1;
}
