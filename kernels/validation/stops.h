// Where did following lose a particle? Of the candidates that its hits seeded, in any pass, the one
// that holds most of them tells.
#pragma once

#include "kernels/following/candidates.h"
#include "kernels/validation/owner.h"

typedef enum {
  STOP_LOSS_TAKEN, // its seed's hits are on a track of an earlier pass
  STOP_LOSS_STOPS,
  STOP_LOSS_WRONG_HITS = STOP_LOSS_STOPS + (int)STOP_COVARIANCE + 1,
  STOP_LOSS_CHI2,
  STOP_LOSS_SHARED_HITS,
  STOP_LOSS_REFIT_CUTS,
} StopLoss;

typedef struct {
  Candidates candidates;
  FollowedHits candidate_hits;
  Refits refits;
  const int32_t *owners; // by hit: its reference particle, or -1
  const int16_t *layers; // by hit
  double min_share;
  uint64_t *best; // by reference particle, zeroed: its hits on that candidate, then the row
} StopArgs;

KERNEL_SIGNATURE(match_candidates, StopArgs); // for each candidate

typedef struct {
  int32_t loss;  // a StopLoss; -1 if it has a track that is all one could ask
  int32_t layer; // of its last hit on the candidate
} StopVerdict;

// For a particle that has a candidate.
STEP StopVerdict judge_stop(const StopArgs *args, int32_t particle, int32_t n_true_hits) {
  const Candidates *candidates = &args->candidates;
  const int32_t row = (int32_t) ~(uint32_t)args->best[particle];
  const int32_t owned = (int32_t)(args->best[particle] >> 33), n_hits = candidates->n_hits[row];
  const int32_t *hits = args->candidate_hits.hit_row + candidates->first_hit[row];
  const int32_t fate = candidates->fate[row], cut = args->refits.failed_cut[row];
  StopVerdict verdict = {-1, -1};
  for (int32_t i = 0; i < n_hits; i++)
    if (args->owners[hits[i]] == particle) verdict.layer = args->layers[hits[i]];
  if ((double)owned / n_hits < args->min_share)
    verdict.loss = STOP_LOSS_WRONG_HITS;
  else if (fate == FATE_CHI2)
    verdict.loss = STOP_LOSS_CHI2;
  else if (fate == FATE_SHARED_HITS)
    verdict.loss = STOP_LOSS_SHARED_HITS;
  else if (fate == FATE_ACCEPTED && cut != REFIT_PASSED)
    verdict.loss = STOP_LOSS_REFIT_CUTS + cut;
  else if (fate != FATE_ACCEPTED || 2 * owned <= n_true_hits)
    verdict.loss = STOP_LOSS_STOPS + candidates->stop[row];
  return verdict;
}
