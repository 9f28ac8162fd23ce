// Why was a particle lost? Its true hits go through tracking's own cuts. Every path of min_hits
// true hits is a way in which it might have been found, and the cut to blame is the one that stops
// the path that gets furthest. If a path gets through, the ntuplets that match it tell the rest.
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "kernels/tracking/link_cuts.h"
#include "kernels/validation/tables.h"
#include "recoflow/launch.h"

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
} Loss;

// The cutflow has the doublet cuts, then the link cuts.
enum { N_TRUE_CUTS = LOSS_FISHBONE - LOSS_DOUBLET_CUTS };

typedef struct {
  int32_t inner_row, outer_row, pair;
  int32_t loss;        // LOSS_WRONG_HITS if it is live
  int32_t progress[2]; // of the best path that ends on it, for the last two lengths
} TrueDoublet;

typedef struct {
  LayerGraph graph;
  LinkCuts link_cuts;
  int32_t min_hits;
  double min_share;
  const int8_t *nodes;         // by Loss: the node to blame
  const int32_t *triplet_keys; // by pair: the cutflow's key for it and the first pair that follows
  int64_t *cutflow;

  Hits hits;
  References references;
  ParticleHits particle_hits;
  HitOwners owners;
  LinkedDoublets linked; // `killed` is NULL without a fishbone
  DoubletList arrivals;
  const int32_t *arrival_starts;
  Ntuplets ntuplets;
  PathHits ntuplet_hits;

  int32_t *doublet_starts; // by reference particle
  int32_t *lost_starts;    // likewise
  int32_t *best_ntuplets;  // likewise: quality and failed cut, in one number; -1 if none matches
  int64_t *doublet_pairs;  // one sum: of the squares of the particles' numbers of doublets
  TrueDoublet *doublets;
  LostParticles lost;
} LossArgs;

KERNEL_SIGNATURE(count_true_doublets, LossArgs); // for each reference particle
KERNEL_SIGNATURE(match_ntuplets, LossArgs);      // for each ntuplet
KERNEL_SIGNATURE(explain_losses, LossArgs);      // for each reference particle
