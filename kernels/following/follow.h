// Follows each seed outwards. It takes the best hits of each layer, and never branches.
#pragma once

#include "kernels/following/candidates.h"
#include "kernels/following/search.h"

typedef struct {
  int32_t min_track_hits;
  float max_chi2_per_hit;
  float seed_error_position, seed_error_angle, seed_error_share, seed_error_q_over_pt;
} FollowCuts;

#define FOLLOW_CUT_NAMES "covariance hits chi2"

// A counter for each Stop, in its order.
enum { N_FOLLOW_COUNTERS = STOP_COVARIANCE + 1 };

// clang-format off
#define SEED_COLUMNS(COLUMN) \
  COLUMN(const int32_t, track) COLUMN(const int16_t, n_hits) COLUMN(const int32_t, first_hit)
VIEW(Seeds, SEED_COLUMNS);
// clang-format on

typedef struct {
  Search search;
  FollowCuts cuts;
  int32_t pass;
  Seeds seeds;
  FollowedHits seed_hits;
  const int32_t *origins; // of the rows of the seeds' hits; NULL if those are of all hits
  Candidates earlier;     // without offsets in the first pass
  FollowedHits earlier_hits;

  int32_t *offsets;
  int32_t *found_rows; // most_hits() for each seed
  Candidates candidates;
  CandidateHitList candidate_hits;
  int64_t *counters, *cutflow;
} FollowArgs;

KERNEL_SIGNATURE(place_candidates, FollowArgs);    // for each event, and one more
KERNEL_SIGNATURE(follow_seeds, FollowArgs);        // for each group of seeds
KERNEL_SIGNATURE(copy_candidates, FollowArgs);     // for each earlier candidate
KERNEL_SIGNATURE(list_candidate_hits, FollowArgs); // for each candidate
