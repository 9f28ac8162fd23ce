// A stable counting sort by one block for each layer. Every warp owns a share of the layer's hits,
// taken from last to first, and a histogram of its own.
#include "kernels/tracking/phi_bins.h"

enum { WARPS = 16, THREADS = 32 * WARPS, BINS_AT_ONCE = 256 };

struct Share {
  int32_t begin, end; // distances from the layer's last hit
  int32_t last_row;
};

// The bin of the share's nth hit among those from first_bin on, or -1.
STEP int32_t bin_in_range(const PhiBinsArgs *args, Share share, int32_t nth, int32_t first_bin) {
  if (nth >= share.end) return -1;
  const int32_t bin = phi_bin(args->hits.iphi[share.last_row - nth], args->n_bins) - first_bin;
  return bin >= 0 && bin < BINS_AT_ONCE ? bin : -1;
}

STEP void place_share(const PhiBinsArgs *args, Share share, int32_t first_bin, int32_t *next) {
  for (int32_t base = share.begin; base < share.end; base += 32) {
    const int32_t nth = base + warp_lane(), bin = bin_in_range(args, share, nth, first_bin);
    const uint32_t same_bin = __match_any_sync(WHOLE_WARP, bin);
    const int32_t rank = count_bits(same_bin & ((1u << warp_lane()) - 1));
    if (bin >= 0) args->binned.hit_row[next[bin] + rank] = share.last_row - nth;
    warp_sync();
    if (bin >= 0 && rank == 0) next[bin] += count_bits(same_bin);
    warp_sync();
  }
}

// Sorts the hits of up to BINS_AT_ONCE bins into the rows from `start` on, and returns their end.
STEP int32_t fill_bins(const PhiBinsArgs *args, Share share, int32_t first_bin, int32_t *starts,
                       int32_t start) {
  __shared__ int32_t of_warp[WARPS][BINS_AT_ONCE], of_bin[BINS_AT_ONCE];
  const int32_t n_bins = min_i32(BINS_AT_ONCE, args->n_bins - first_bin);
  int32_t *own = of_warp[threadIdx.x / 32];
  FOR_WARP (bin, 0, n_bins) own[bin] = 0;
  warp_sync();
  FOR_WARP (nth, share.begin, share.end) {
    const int32_t bin = bin_in_range(args, share, nth, first_bin);
    if (bin >= 0) atomic_add_i32(&own[bin], 1);
  }
  group_sync();
  FOR_GROUP (bin, 0, n_bins) {
    int32_t before = 0;
    for (int warp = 0; warp < WARPS; warp++) {
      const int32_t count = of_warp[warp][bin];
      of_warp[warp][bin] = before;
      before += count;
    }
    of_bin[bin] = before;
  }
  const int32_t end = group_scan(of_bin, n_bins, start);
  FOR_GROUP (bin, 0, n_bins) starts[first_bin + bin] = of_bin[bin];
  FOR_WARP (bin, 0, n_bins) own[bin] += of_bin[bin];
  warp_sync();
  place_share(args, share, first_bin, own);
  group_sync();
  return end;
}

STEP void bin_layer(const PhiBinsArgs *args, int32_t layer) {
  const int32_t begin = args->layer_starts[layer], end = args->layer_starts[layer + 1];
  const int32_t per_warp = (end - begin + THREADS - 1) / THREADS * 32;
  const int32_t first = (int32_t)threadIdx.x / 32 * per_warp;
  const Share share = {first, min_i32(first + per_warp, end - begin), end - 1};
  int32_t *starts = args->bin_starts + (int64_t)layer * args->n_bins;
  for (int32_t bin = 0, start = begin; bin < args->n_bins; bin += BINS_AT_ONCE)
    start = fill_bins(args, share, bin, starts, start);
  if (group_leader() && layer == (int32_t)gridDim.x - 1) starts[args->n_bins] = end;
  copy_binned_hits(args, begin, end);
}

GROUP_KERNEL(bin_hits, PhiBinsArgs, bin_layer, THREADS)
