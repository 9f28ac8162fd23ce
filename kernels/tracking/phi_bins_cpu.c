#include "kernels/tracking/phi_bins.h"

// A counting sort that fills each bin from its end.
static void bin_layer(const PhiBinsArgs *args, int32_t layer) {
  const int32_t begin = args->layer_starts[layer], end = args->layer_starts[layer + 1];
  const int32_t n_bins = args->n_bins;
  const int16_t *iphi = args->hits.iphi;
  int32_t *starts = args->bin_starts + (int64_t)layer * n_bins;
  memset(starts, 0, (size_t)n_bins * sizeof *starts);
  for (int32_t row = begin; row < end; row++) starts[phi_bin(iphi[row], n_bins)]++;
  for (int32_t bin = 0, filled = begin; bin < n_bins; bin++) starts[bin] = filled += starts[bin];
  for (int32_t row = begin; row < end; row++)
    args->binned.hit_row[--starts[phi_bin(iphi[row], n_bins)]] = row;
  starts[n_bins] = end;
  copy_binned_hits(args, begin, end);
}

static KERNEL_SIGNATURE(bin_layers, PhiBinsArgs) {
  (void)on;
  const PhiBinsArgs copy = *args;
  for (int32_t layer = 0; layer < count; layer++) bin_layer(&copy, layer);
}

DRIVER_KERNEL(bin_hits, PhiBinsArgs, bin_layers)
