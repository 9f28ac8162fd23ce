// Lists every path of live linked doublets that begins in a starting pair and cannot be continued.
// Paths are counted from the outermost layers inwards, so their number is known before any is
// walked, and the nth path from a doublet is found without a stack.
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "recoflow/launch.h"

typedef struct ALIGNED(8) {
  int32_t doublet; // the first
  int32_t ordinal; // among the paths from it
} PathOrigin;

typedef struct {
  LayerGraph graph;
  const int32_t *levels; // by pair: the most doublets that can follow one from its inner layer
  int32_t level;         // the one being counted
  int32_t min_followers; // the doublets that a path needs after its first
  int32_t max_fishbone_hits;
  Hits hits;
  LinkedDoublets linked; // killed and fishbone_row are NULL without a fishbone
  DoubletList links;
  const int32_t *layer_starts;

  int32_t *paths;   // [k * linked doublets + doublet]: those from it with k or more followers
  int32_t *longest; // by linked doublet: the most layers of an ntuplet through it

  // An ntuplet's number is the sum of four: ntuplets are sorted by pair, first hit, first doublet.
  int32_t *pair_starts;    // [event * n_pairs + pair]
  int32_t *hit_starts;     // zeroed; [rank of the pair * hits + hit row]
  int32_t *doublet_starts; // by linked doublet
  PathOrigin *origins;     // by ntuplet

  Ntuplets ntuplets;
  PathHits ntuplet_hits;
} NtupletArgs;

KERNEL_SIGNATURE(count_paths, NtupletArgs);          // for each linked doublet, level by level
KERNEL_SIGNATURE(number_paths_by_hit, NtupletArgs);  // for each linked doublet
KERNEL_SIGNATURE(number_paths_by_pair, NtupletArgs); // for each pair of each event
KERNEL_SIGNATURE(list_origins, NtupletArgs);         // for each linked doublet
KERNEL_SIGNATURE(measure_ntuplets, NtupletArgs);     // for each ntuplet; first_hit gets n_hits
KERNEL_SIGNATURE(list_ntuplet_hits, NtupletArgs);    // for each ntuplet
