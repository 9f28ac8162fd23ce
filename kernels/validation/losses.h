// Why was a particle lost? Its true hits go through tracking's own cuts. Every path of min_hits
// true hits is a way in which it might have been found, and the cut to blame is the one that stops
// the path that gets furthest. If a path gets through, the ntuplets that match it tell the rest.
// After passes of following, those cuts are the last pass's, and a candidate tells more (stops.h).
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "kernels/tracking/link_cuts.h"
#include "kernels/tracking/quality_cuts.h"
#include "kernels/validation/stops.h"

// In order of how far the particle got.
typedef enum {
  LOSS_TOO_FEW_LAYERS,
  LOSS_NO_PAIRS, // no chain of layer pairs joins its hits
  LOSS_NO_START, // none that begins in a starting pair
  LOSS_DOUBLET_CUTS,
  LOSS_LINK_CUTS = LOSS_DOUBLET_CUTS + (int)DOUBLET_PASSED,
  LOSS_FISHBONE = LOSS_LINK_CUTS + (int)LINK_PASSED,
  LOSS_WRONG_HITS, // the path went on into hits of other particles
  LOSS_UNMATCHED,  // it has a good ntuplet that validation's own rules do not count
  LOSS_SELECTION_CUTS,
  LOSS_FOLLOWING = LOSS_SELECTION_CUTS + (int)SELECTION_PASSED, // then each StopLoss
} Loss;

// The cutflow has the doublet cuts, then the link cuts.
enum { N_TRUE_CUTS = LOSS_FISHBONE - LOSS_DOUBLET_CUTS };

typedef struct {
  int32_t inner_row, outer_row, pair;
  int32_t loss;        // LOSS_WRONG_HITS if it is live
  int32_t progress[2]; // of the best path that ends on it, for the last two lengths
} TrueDoublet;

// clang-format off
// What it reads.
#define SOUGHT_PARTICLE_COLUMNS(COLUMN) \
  COLUMN(const int64_t, particle) COLUMN(const int16_t, n_layers) COLUMN(const int32_t, track) \
  COLUMN(const int32_t, first_hit) COLUMN(const int32_t, n_hits) COLUMN(const int32_t, n_found_hits)
VIEW(SoughtParticles, SOUGHT_PARTICLE_COLUMNS);
// Of particles and of ntuplets alike.
#define HIT_LIST_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row)
VIEW(HitLists, HIT_LIST_COLUMNS);
#define KNOWN_OWNER_COLUMNS(COLUMN) COLUMN(const int32_t, reference_row)
VIEW(KnownOwners, KNOWN_OWNER_COLUMNS);
#define TESTED_HIT_COLUMNS(COLUMN) \
  COLUMN(const int16_t, layer) COLUMN(const int32_t, module_number) COLUMN(const float, x) \
  COLUMN(const float, y) COLUMN(const float, z) COLUMN(const float, r) \
  COLUMN(const int16_t, iphi) COLUMN(const int16_t, size_y)
VIEW(TestedHits, TESTED_HIT_COLUMNS);
#define FOUND_DOUBLET_COLUMNS(COLUMN) COLUMN(const int32_t, inner_row) COLUMN(const uint8_t, killed)
VIEW(FoundDoublets, FOUND_DOUBLET_COLUMNS);
#define FOUND_ARRIVAL_COLUMNS(COLUMN) COLUMN(const int32_t, doublet_row)
VIEW(FoundArrivals, FOUND_ARRIVAL_COLUMNS);
#define FOUND_NTUPLET_COLUMNS(COLUMN) \
  COLUMN(const int8_t, quality) COLUMN(const int8_t, failed_cut) COLUMN(const int16_t, n_hits) \
  COLUMN(const int32_t, first_hit)
VIEW(FoundNtuplets, FOUND_NTUPLET_COLUMNS);

// What it writes.
VIEW(LostParticles, LOST_PARTICLE_COLUMNS);
// clang-format on

typedef struct {
  LayerGraph graph;
  LinkCuts link_cuts;
  int32_t min_hits;
  double min_share;
  const int8_t *nodes;         // by Loss: the node to blame
  const int32_t *triplet_keys; // by pair: the cutflow's key for it and the first pair that follows
  int64_t *cutflow;

  TestedHits hits;
  SoughtParticles references;
  HitLists particle_hits;
  KnownOwners owners;
  FoundDoublets linked; // `killed` is NULL without a fishbone
  FoundArrivals arrivals;
  const int32_t *arrival_starts;
  FoundNtuplets ntuplets;
  HitLists ntuplet_hits;
  // Only after following. The last pass's doublets and ntuplets have rows of `origins` for hits.
  StopArgs stops;
  HitLists origins;
  int32_t *seeding_owners; // by those rows

  int32_t *doublet_starts; // by reference particle
  int32_t *lost_starts;    // likewise
  int32_t *best_ntuplets;  // likewise: quality and failed cut, in one number; -1 if none matches
  int64_t *doublet_pairs;  // one sum: of the squares of the particles' numbers of doublets
  TrueDoublet *doublets;
  LostParticles lost;
} LossArgs;

KERNEL_SIGNATURE(find_seeding_owners, LossArgs); // for each origin
KERNEL_SIGNATURE(count_true_doublets, LossArgs); // for each reference particle
KERNEL_SIGNATURE(match_ntuplets, LossArgs);      // for each ntuplet
KERNEL_SIGNATURE(explain_losses, LossArgs);      // for each reference particle
