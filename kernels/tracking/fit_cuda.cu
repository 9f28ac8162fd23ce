// A block first sorts its ntuplets by length, so that the threads of a warp take the same steps.
#include "kernels/tracking/fit.h"
#include "recoflow/team.h"

enum {
  THREADS = 128,
  BLOCKS_AT_ONCE = 4, // on a multiprocessor: the fourth gains more than the fewer registers cost
  // Some ntuplets need no fit, so a large tile leaves fewer threads idle, if there are many tiles.
  LARGE_TILE = 4 * THREADS,
  MANY_NTUPLETS = 250000,
};

static __global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE)
    fit_ntuplets_kernel(const __grid_constant__ FitArgs args, int32_t count, int32_t tile) {
  __shared__ int32_t triplets[LARGE_TILE], others[LARGE_TILE], n_triplets, n_others;
  const int32_t begin = (int32_t)blockIdx.x * tile;
  if (group_leader()) n_triplets = n_others = 0;
  group_sync();
  FOR_GROUP (ntuplet, begin, begin + min_i32(tile, count - begin)) {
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
  const int32_t tile = count < MANY_NTUPLETS ? THREADS : LARGE_TILE;
  fit_ntuplets_kernel<<<blocks_for(count, tile), THREADS, 0, stream_of(on)>>>(*args, count, tile);
}

DRIVER_KERNEL(fit_ntuplets, FitArgs, fit_by_length)
