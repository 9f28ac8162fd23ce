// The plain loop is: for each run, for each bit of its matches, put_doublet(). Here a block takes a
// tile of runs. Their bits are first spread out in shared memory, so that neighbouring threads
// write neighbouring doublets.
#include "kernels/tracking/doublets.h"

enum { RUNS_PER_TILE = 128 };

static __global__ void __launch_bounds__(RUNS_PER_TILE)
    list_doublets_kernel(const __grid_constant__ DoubletArgs args) {
  __shared__ uint16_t origins[RUNS_PER_TILE * MATCH_RUN];
  __shared__ DoubletEnds first_candidates[RUNS_PER_TILE];
  const int32_t first_run = (int32_t)blockIdx.x * RUNS_PER_TILE;
  const int32_t n_runs = min_i32(RUNS_PER_TILE, args.n_runs - first_run);
  const int32_t *firsts = args.first_doublets + first_run, begin = firsts[0], end = firsts[n_runs];
  bool with_points = false;
  FOR_GROUP (i, 0, n_runs) {
    CandidateRun run = args.runs[first_run + i];
    uint16_t *next = origins + (firsts[i] - begin);
    with_points = may_continue(&args, run.inner);
    first_candidates[i] = {run.inner, run.first_outer};
    FOR_BITS (bit, run.matches) *next++ = (uint16_t)(i * MATCH_RUN + bit);
  }
  with_points = group_any(with_points);
  int64_t continuations = 0;
  FOR_GROUP (doublet, begin, end) {
    const uint32_t origin = origins[doublet - begin];
    const DoubletEnds first = first_candidates[origin / MATCH_RUN];
    const int32_t outer = first.outer + (int32_t)(origin % MATCH_RUN);
    if (args.counts_continuations) continuations += doublets_from(&args, outer);
    put_doublet(&args, doublet, first.inner, outer, with_points);
  }
  if (blockIdx.x == 0) pad_doublets(&args);
  if (!args.counts_continuations) return;
  continuations = group_sum_i64(continuations);
  if (group_leader()) atomic_add_i64(args.continuations, continuations);
}

static KERNEL_SIGNATURE(list_by_tiles, DoubletArgs) {
  list_doublets_kernel<<<blocks_for(count, RUNS_PER_TILE), RUNS_PER_TILE, 0, stream_of(on)>>>(
      *args);
}

DRIVER_KERNEL(list_doublets, DoubletArgs, list_by_tiles)
