// Ntuplets are the paths through the graph of linked doublets. The plain loop is a depth-first
// search:
//
//   for each live doublet of a starting pair: follow(that doublet)
//   follow(path): for each live successor of its last doublet: follow(path and successor)
//                 if there was none and the path is long enough: append it
//
// Here dynamic programming counts the paths from each doublet, from the outermost layers inwards.
// Each ntuplet then finds its own path from its number, in the same order and without a stack.
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "recoflow/launch.h"

typedef struct ALIGNED(8) {
  int32_t doublet; // the first
  int32_t ordinal; // among the paths from it
} PathOrigin;

// clang-format off
// What it reads.
#define PATH_DOUBLET_COLUMNS(COLUMN) \
  COLUMN(const int32_t, pair) COLUMN(const int32_t, n_links) COLUMN(const int32_t, inner_row) \
  COLUMN(const int32_t, outer_row) COLUMN(const int32_t, first_link) \
  COLUMN(const uint8_t, killed) COLUMN(const int32_t, fishbone_row)
VIEW(PathDoublets, PATH_DOUBLET_COLUMNS);
#define PATH_LINK_COLUMNS(COLUMN) COLUMN(const int32_t, doublet_row)
VIEW(PathLinks, PATH_LINK_COLUMNS);
#define HIT_EVENT_COLUMNS(COLUMN) COLUMN(const int32_t, hit) COLUMN(const int32_t, event_row)
VIEW(HitEvents, HIT_EVENT_COLUMNS);

// What it writes.
#define NEW_NTUPLET_COLUMNS(COLUMN) \
  COLUMN(int16_t, n_hits) COLUMN(int16_t, n_layers) COLUMN(int32_t, first_hit) \
  COLUMN(uint8_t, early_duplicate) COLUMN(int32_t, event_row)
VIEW(NewNtuplets, NEW_NTUPLET_COLUMNS);
VIEW(NtupletHits, PATH_HIT_COLUMNS);
// clang-format on

typedef struct {
  LayerGraph graph;
  const int32_t *levels; // by pair: the most doublets that can follow one from its inner layer
  int32_t level;         // the one being counted
  int32_t min_followers; // the doublets that a path needs after its first
  int32_t max_fishbone_hits;
  HitEvents hits;
  PathDoublets linked; // killed and fishbone_row are NULL without a fishbone
  PathLinks links;
  const int32_t *layer_starts;

  int32_t *paths;   // [k * linked doublets + doublet]: those from it with k or more followers
  int32_t *longest; // by linked doublet: the most layers of an ntuplet through it

  // An ntuplet's number is the sum of four: ntuplets are sorted by pair, first hit, first doublet.
  int32_t *pair_starts;    // [event * n_pairs + pair]
  int32_t *hit_starts;     // zeroed; [rank of the pair * hits + hit row]
  int32_t *doublet_starts; // by linked doublet
  PathOrigin *origins;     // by ntuplet

  NewNtuplets ntuplets;
  NtupletHits ntuplet_hits;
} NtupletArgs;

KERNEL_SIGNATURE(count_paths, NtupletArgs);          // for each linked doublet, level by level
KERNEL_SIGNATURE(number_paths_by_hit, NtupletArgs);  // for each linked doublet
KERNEL_SIGNATURE(number_paths_by_pair, NtupletArgs); // for each pair of each event
KERNEL_SIGNATURE(list_origins, NtupletArgs);         // for each linked doublet
KERNEL_SIGNATURE(measure_ntuplets, NtupletArgs);     // for each ntuplet; first_hit gets n_hits
KERNEL_SIGNATURE(list_ntuplet_hits, NtupletArgs);    // for each ntuplet
