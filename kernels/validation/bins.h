// Adds a value to a figure of all particles or tracks together, and to those of its bins.
#pragma once

#include "kernels/validation/validation.h"
#include "recoflow/tallies.h"

// The first metric of each set that a track or particle counts in: all, and its bin on each axis.
typedef struct {
  int32_t count, first_metrics[1 + N_AXES];
} Bins;

STEP Bins bins_of(const ValidationArgs *args, const FigureSet *set, float pt, float eta,
                  float phi) {
  const float values[N_AXES] = {pt, eta, phi};
  Bins bins = {1, {set->first_metric}};
  for (int i = 0; i < N_AXES; i++) {
    const Axis *axis = &args->axes[i];
    if (!(axis->n_bins > 0 && values[i] >= axis->edges[0])) continue;
    int32_t bin = 0;
    while (bin < axis->n_bins && values[i] >= axis->edges[bin + 1]) bin++;
    if (bin < axis->n_bins)
      bins.first_metrics[bins.count++] = set->first_of_axis[i] + bin * set->n_figures;
  }
  return bins;
}

STEP void tally_whole(const ValidationArgs *args, const Bins *bins, int figure, int64_t value) {
  for (int32_t i = 0; i < bins->count; i++)
    add_to_tally(args->tallies, bins->first_metrics[i] + figure, value);
}
