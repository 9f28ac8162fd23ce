// A block first sorts its ntuplets by length, so that the threads of a warp take the same steps.
#include "kernels/tracking/fit.h"
#include "recoflow/team.h"

enum { TILE = 128 };

static __global__ void __launch_bounds__(TILE)
    fit_ntuplets_kernel(const __grid_constant__ FitArgs args, int32_t count) {
  __shared__ int32_t triplets[TILE], others[TILE], n_triplets, n_others;
  const int32_t begin = (int32_t)blockIdx.x * TILE;
  if (group_leader()) n_triplets = n_others = 0;
  group_sync();
  FOR_GROUP (ntuplet, begin, begin + min_i32(TILE, count - begin)) {
    const int32_t n_fitted = hits_to_fit(&args, ntuplet);
    GROUP_KEEP_IF(n_fitted == 3, triplets, n_triplets, ntuplet);
    GROUP_KEEP_IF(n_fitted > 3, others, n_others, ntuplet);
  }
  group_sync();
  FOR_GROUP (i, 0, n_others + n_triplets) {
    const int32_t ntuplet = i < n_others ? others[i] : triplets[i - n_others];
    fit_together(&args, &ntuplet, hits_to_fit(&args, ntuplet));
  }
}

static KERNEL_SIGNATURE(fit_by_length, FitArgs) {
  fit_ntuplets_kernel<<<blocks_for(count, TILE), TILE, 0, stream_of(on)>>>(*args, count);
}

DRIVER_KERNEL(fit_ntuplets, FitArgs, fit_by_length)
