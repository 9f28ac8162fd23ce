// Greedy ambiguity resolution. The plain loop is
//
//   for each candidate, by falling score
//     if at most max_shared_hits of its hits are taken: accept it, and take them
//
// Here, in each round, every candidate is accepted that is the best undecided one on all its hits.
// The result is the same.
#include "kernels/following/resolve.h"

#include "recoflow/team.h"

#define FOR_HITS_OF(hit, row) \
  for (const int32_t *hit = args->candidate_hits.hit_row + args->candidates.first_hit[row], \
                     *hit##_end = (hit) + args->candidates.n_hits[row]; \
       (hit) < hit##_end; (hit)++)

// Of equal scores, the first candidate is the better.
STEP uint64_t key_of(const ResolveArgs *args, int32_t row) {
  const Rivals *candidates = &args->candidates;
  const float score = (float)candidates->n_hits[row] -
                      args->cuts.hole_penalty * (float)candidates->n_holes[row] -
                      args->cuts.chi2_penalty * candidates->chi2[row];
  return (uint64_t)float_order(score) << 32 | (uint32_t)~row;
}

STEP void take_hits(const ResolveArgs *args, int32_t row) {
  FOR_HITS_OF (hit, row) args->hits.taken[*hit] = 1;
}

// Returns whether it is still undecided.
STEP bool drop_if_sharing(const ResolveArgs *args, int32_t row) {
  int32_t shared = 0;
  FOR_HITS_OF (hit, row) {
    shared += args->hits.taken[*hit];
    args->claims[*hit] = 0;
  }
  if (shared > args->cuts.max_shared_hits) args->fates.fate[row] = FATE_SHARED_HITS;
  return shared <= args->cuts.max_shared_hits;
}

STEP void claim_hits(const ResolveArgs *args, int32_t row) {
  const uint64_t key = key_of(args, row);
  FOR_HITS_OF (hit, row) atomic_max_u64(&args->claims[*hit], key);
}

STEP void accept_if_best(const ResolveArgs *args, int32_t row) {
  const uint64_t key = key_of(args, row);
  FOR_HITS_OF (hit, row)
    if (args->claims[*hit] != key) return;
  args->fates.fate[row] = FATE_ACCEPTED;
  take_hits(args, row);
}

STEP void count_fates(const ResolveArgs *args, int32_t event, int32_t rounds) {
  int64_t entered = 0, accepted = 0;
  FOR_GROUP (row, args->candidates.rows.offsets[event], args->candidates.rows.offsets[event + 1]) {
    if (args->candidates.fate[row] != FATE_UNDECIDED) continue;
    entered++;
    accepted += args->fates.fate[row] == FATE_ACCEPTED;
  }
  entered = group_sum_i64(entered);
  accepted = group_sum_i64(accepted);
  if (!group_leader()) return;
  args->counters[event * N_RESOLVE_COUNTERS + ACCEPTED_COUNTER] = accepted;
  args->counters[event * N_RESOLVE_COUNTERS + ROUNDS_COUNTER] = rounds;
  if (!args->cutflow) return;
  atomic_add_i64(&args->cutflow[0], entered - accepted);
  atomic_add_i64(&args->cutflow[1], accepted);
}

// Each loop gives a candidate to the same thread, so only the hits need barriers.
STEP void resolve_event(const ResolveArgs *args, int32_t event) {
  const int32_t begin = args->candidates.rows.offsets[event];
  const int32_t end = args->candidates.rows.offsets[event + 1];
  int8_t *fates = args->fates.fate;
  FOR_GROUP (row, begin, end) {
    fates[row] = args->candidates.fate[row];
    if (fates[row] == FATE_ACCEPTED) take_hits(args, row);
  }
  int32_t rounds = 0;
  for (;; rounds++) {
    group_sync();
    bool undecided = false;
    FOR_GROUP (row, begin, end)
      if (fates[row] == FATE_UNDECIDED) undecided |= drop_if_sharing(args, row);
    if (!group_any(undecided)) break;
    FOR_GROUP (row, begin, end)
      if (fates[row] == FATE_UNDECIDED) claim_hits(args, row);
    group_sync();
    FOR_GROUP (row, begin, end)
      if (fates[row] == FATE_UNDECIDED) accept_if_best(args, row);
  }
  count_fates(args, event, rounds);
}

GROUP_KERNEL(resolve_candidates, ResolveArgs, resolve_event, 1024)
