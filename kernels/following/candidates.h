// Views of the candidates and of the tables that go with them.
#pragma once

#include "recoflow/following.h"
#include "recoflow/launch.h"

VIEW(Candidates, CANDIDATE_COLUMNS);
VIEW(CandidateHitList, CANDIDATE_HIT_COLUMNS);
VIEW(TakenHits, TAKEN_HIT_COLUMNS);
VIEW(Refits, REFIT_COLUMNS);

#define FOLLOWED_HIT_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row)
VIEW(FollowedHits, FOLLOWED_HIT_COLUMNS);

typedef enum { REFIT_COVARIANCE, REFIT_CHI2, REFIT_TIP, REFIT_PT, REFIT_PASSED } RefitCut;
#define REFIT_CUT_NAMES "covariance chi2 tip pt"

// For candidates and tracks alike; `first` is the row of the one's first hit.
STEP void put_hit(const CandidateHitList *list, int32_t first, int32_t track, int32_t position,
                  int32_t hit_row, const Measurement *points) {
  list->hit_row[first + position] = hit_row;
  if (list->track) list->track[first + position] = track;
  if (list->position) list->position[first + position] = (int16_t)position;
  if (list->hit) list->hit[first + position] = points[hit_row].hit;
}
