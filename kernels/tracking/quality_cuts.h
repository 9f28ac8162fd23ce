// The quality that a fitted ntuplet has before any duplicate is removed.
#pragma once

#include "kernels/tracking/track_fit.h"

// What can cost an ntuplet the highest quality, in order. The last five are the cleaners.
typedef enum {
  SELECTION_EARLY_DUPLICATE,
  SELECTION_FIT,
  SELECTION_CHI2,
  SELECTION_TIP,
  SELECTION_PT,
  SELECTION_ZIP,
  SELECTION_LATE_FISHBONE,
  SELECTION_SHARED_DOUBLET,
  SELECTION_DUPLICATE,
  SELECTION_SHARED_HIT,
  SELECTION_TRIPLET,
  SELECTION_PASSED,
} SelectionCut;

#define SELECTION_CUT_NAMES \
  "early_duplicate fit chi2 tip pt zip late_fishbone shared_doublet duplicate shared_hit triplet"

typedef enum { CHI2_CONSTANT, CHI2_LOG, CHI2_CUBIC } Chi2Form;

enum { TRIPLET = 3 };

typedef struct {
  float min_pt, max_tip, max_zip;
} Region;

typedef struct {
  int32_t chi2_form;
  float chi2_coeff[4]; // for CHI2_LOG: the value at 1 GeV, and the rise per factor of two
  float chi2_scale, chi2_max_pt;
  Region triplet, quadruplet;
} QualityCuts;

// CMS's staircase for log2, with four steps per factor of two.
FORMULA float stepped_log2(float x) {
  const uint32_t next = float_bits(x) + 1, quarter = next >> 21 & 3;
  const float low = quarter & 1 ? 0.452172f : 0.160497f, high = quarter & 1 ? 0.901964f : 0.694562f;
  return (float)((int32_t)(next >> 23) - 127) + (quarter & 2 ? high : low);
}

// Without a field pt is NaN, and the limit is that at chi2_max_pt.
FORMULA bool has_good_chi2(const QualityCuts *cuts, float chi2, float pt) {
  const float *a = cuts->chi2_coeff, p = min_f32(pt, cuts->chi2_max_pt);
  if (cuts->chi2_form == CHI2_CONSTANT) return chi2 < a[0];
  if (cuts->chi2_form == CHI2_LOG) return chi2 < cuts->chi2_scale * (a[0] + stepped_log2(p) * a[1]);
  // This limit is on the sum over the three degrees of freedom of four hits.
  return 3 * chi2 < cuts->chi2_scale * (a[0] + p * (a[1] + p * (a[2] + p * a[3])));
}

// A sum is finite only if every term is. A straight track has an infinite pt, and without a field
// there is none.
FORMULA bool is_finite_fit(const TrackFit *fit) {
  const bool bends = !isnan(fit->pt);
  const float q_over_pt = bends ? fit->q_over_pt : 0, variance = bends ? fit->var_q_over_pt : 0;
  const float least = min_f32(min_f32(fit->var_phi, fit->var_tip),
                              min_f32(variance, min_f32(fit->var_cot_theta, fit->var_zip)));
  return least >= 0 && fabsf(fit->phi + fit->tip + fit->zip + fit->chi2 + q_over_pt +
                             fit->cot_theta + fit->var_phi + fit->var_tip + variance +
                             fit->var_cot_theta + fit->var_zip) < INFINITY;
}

FORMULA SelectionCut first_failed_quality_cut(const QualityCuts *cuts, const TrackFit *fit,
                                              int32_t n_hits) {
  const Region *region = n_hits == TRIPLET ? &cuts->triplet : &cuts->quadruplet;
  if (!is_finite_fit(fit)) return SELECTION_FIT;
  if (!has_good_chi2(cuts, fit->chi2, fit->pt)) return SELECTION_CHI2;
  if (!(fabsf(fit->tip) < region->max_tip)) return SELECTION_TIP;
  if (fit->pt <= region->min_pt) return SELECTION_PT;
  if (!(fabsf(fit->zip) < region->max_zip)) return SELECTION_ZIP;
  return SELECTION_PASSED;
}

// Version 11_2 knows only accepted, duplicate and bad.
FORMULA Quality quality_after(SelectionRule rule, SelectionCut failed) {
  if (failed == SELECTION_PASSED) return QUALITY_HIGH_PURITY;
  if (failed == SELECTION_EARLY_DUPLICATE)
    return rule == SELECTION_V13 ? QUALITY_EARLY_DUPLICATE : QUALITY_DUPLICATE;
  if (failed == SELECTION_FIT || rule == SELECTION_V11_2) return QUALITY_BAD;
  return failed == SELECTION_CHI2 ? QUALITY_STRICT : QUALITY_TIGHT;
}
