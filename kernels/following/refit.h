// The final fit. It filters each accepted candidate inwards from its last hit, so that it needs no
// smoother, then looks for hits that the seed lacked, and ends at the beam line.
#pragma once

#include "kernels/following/candidates.h"
#include "kernels/following/search.h"

typedef struct {
  float refit_inflation;
  float refit_max_chi2, refit_max_tip, refit_min_pt;
} RefitCuts;

enum { FAILED_FITS_COUNTER, ADDED_HITS_COUNTER, N_REFIT_COUNTERS };

// clang-format off
// With those that every track has, the whole covariance.
#define CROSS_COVARIANCE_COLUMNS(COLUMN) \
  COLUMN(float, cov_phi_cot_theta, "", "Covariance of phi and cot_theta") \
  COLUMN(float, cov_phi_zip, "cm", "Covariance of phi and zip") \
  COLUMN(float, cov_tip_cot_theta, "cm", "Covariance of tip and cot_theta") \
  COLUMN(float, cov_tip_zip, "cm^2", "Covariance of tip and zip") \
  COLUMN(float, cov_q_over_pt_cot_theta, "1/GeV", "Covariance of q_over_pt and cot_theta") \
  COLUMN(float, cov_q_over_pt_zip, "cm/GeV", "Covariance of q_over_pt and zip")

#define WHOLE_TRACK_COLUMNS(COLUMN) \
  COLUMN(int32_t, track) PATH_COLUMNS(COLUMN) COLUMN(float, var_zip) FIT_COLUMNS(COLUMN) \
  COLUMN(int16_t, n_holes, "", "Layers between its hits that it crosses without one") \
  COLUMN(int16_t, pass, "", "The pass that found it, from 1") \
  CROSS_COVARIANCE_COLUMNS(COLUMN)
VIEW(WholeTracks, WHOLE_TRACK_COLUMNS);

#define CROSS_COVARIANCE_FIELD(Type, name, unit, meaning) Type name;
// clang-format on

typedef struct {
  TrackFit fit;
  CROSS_COVARIANCE_COLUMNS(CROSS_COVARIANCE_FIELD)
  int16_t added_hits, added_layers, n_holes;
} FinalFit;

typedef struct {
  Search search;
  RefitCuts cuts;
  Candidates candidates;
  FollowedHits candidate_hits;

  // By candidate.
  FinalFit *fits;
  int32_t *found_rows;                // most_hits() for each
  int32_t *track_starts, *hit_starts; // first counts
  Refits refits;

  WholeTracks tracks;
  CandidateHitList track_hits;
  int64_t *counters, *cutflow;
} RefitArgs;

KERNEL_SIGNATURE(refit_candidates, RefitArgs);  // for each group of candidates
KERNEL_SIGNATURE(list_whole_tracks, RefitArgs); // for each candidate
