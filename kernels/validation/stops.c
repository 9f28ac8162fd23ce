#include "kernels/validation/stops.h"

#include "kernels/tracking/quality_cuts.h"

// Of candidates with as many of its hits, an accepted one is the better, and then the first.
STEP void match_candidate(const StopArgs *args, int32_t row) {
  const Candidates *candidates = &args->candidates;
  const int32_t *hits = args->candidate_hits.hit_row + candidates->first_hit[row];
  const int32_t n_hits = candidates->n_hits[row];
  int32_t particle = owner_of_most(args->owners, hits, n_hits, args->min_share);
  if (particle < 0) particle = owner_of_most(args->owners, hits, min_i32(n_hits, TRIPLET), 1);
  if (particle < 0) return;
  uint64_t owned = 0;
  for (int32_t i = 0; i < n_hits; i++) owned += args->owners[hits[i]] == particle;
  const uint64_t accepted = candidates->fate[row] == FATE_ACCEPTED;
  atomic_max_u64(&args->best[particle], owned << 33 | accepted << 32 | ~(uint32_t)row);
}
ITEM_KERNEL(match_candidates, StopArgs, match_candidate)
