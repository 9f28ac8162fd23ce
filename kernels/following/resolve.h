// Accepts candidates in falling order of their scores, unless they share too many hits with
// accepted ones.
#pragma once

#include "kernels/following/candidates.h"

typedef struct {
  int32_t max_shared_hits;
  float hole_penalty, chi2_penalty;
} ResolveCuts;

enum { ACCEPTED_COUNTER, ROUNDS_COUNTER, N_RESOLVE_COUNTERS };

// clang-format off
// What it reads.
#define RIVAL_COLUMNS(COLUMN) \
  COLUMN(const int16_t, n_hits) COLUMN(const int16_t, n_holes) COLUMN(const float, chi2) \
  COLUMN(const int8_t, fate) COLUMN(const int32_t, first_hit)
VIEW(Rivals, RIVAL_COLUMNS);

// What it writes.
#define FATE_COLUMNS(COLUMN) COLUMN(int8_t, fate)
VIEW(Fates, FATE_COLUMNS);
// clang-format on

typedef struct {
  ResolveCuts cuts;
  Rivals candidates;
  FollowedHits candidate_hits;
  uint64_t *claims; // by hit: the greatest key of its undecided candidates
  Fates fates;
  TakenHits hits; // zeroed
  int64_t *counters, *cutflow;
} ResolveArgs;

KERNEL_SIGNATURE(resolve_candidates, ResolveArgs); // for each event
