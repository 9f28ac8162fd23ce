// Finds the hits that cannot be: a second one in a cell, or one of an impossible energy.
#pragma once

#include "kernels/pf/rechits.h"

typedef struct {
  PfHits hits;
  double max_energy;
  int32_t n_words;
  uint32_t *seen; // a bit for each cell, at [event * n_words + word]
  int32_t *first_bad;
} HitCheckArgs;

KERNEL_SIGNATURE(check_pf_hits, HitCheckArgs); // for each event
