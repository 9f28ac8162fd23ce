// A counting sort that keeps the rows' order, for putting the members of components side by side.
#pragma once

#include "recoflow/team.h"

// A warp counts rows begin to end - 1 into counts[keys[row]], which start at zero and are the
// warp's alone. ranks[row] becomes the number of earlier rows with the same key.
STEP void rank_rows(const int32_t *keys, int32_t begin, int32_t end, int32_t *counts,
                    int32_t *ranks) {
#ifdef __CUDACC__
  for (int32_t row = begin + warp_lane(); row - warp_lane() < end; row += 32) {
    const int32_t key = row < end ? keys[row] : -1;
    const uint32_t alike = __match_any_sync(WHOLE_WARP, key);
    const int first = lowest_bit(alike);
    int32_t before = 0;
    if (row < end && warp_lane() == first) before = atomic_add_i32(&counts[key], count_bits(alike));
    before = __shfl_sync(WHOLE_WARP, before, first);
    if (row < end) ranks[row] = before + count_bits(alike & ((1u << warp_lane()) - 1));
  }
#else
  for (int32_t row = begin; row < end; row++) ranks[row] = counts[keys[row]]++;
#endif
}
