// The public columns that follow from a fit.
#pragma once

#include "recoflow/maths.h"
#include "recoflow/tracking.h"

#define FIT_FIELD(Type, name, unit, meaning) Type name;

typedef struct {
  FIT_COLUMNS(FIT_FIELD)
} FitColumns;

FORMULA FitColumns columns_of_fit(const TrackFit *fit) {
  FitColumns columns;
  columns.pt = fit->pt;
  columns.eta = asinh_f32(fit->cot_theta);
  columns.phi = fit->phi;
  columns.tip = fit->tip;
  columns.zip = fit->zip;
  columns.charge = (int8_t)((fit->q_over_pt > 0) - (fit->q_over_pt < 0));
  columns.chi2 = fit->chi2;
  columns.q_over_pt = fit->q_over_pt;
  columns.cot_theta = fit->cot_theta;
  columns.err_phi = sqrtf(fit->var_phi);
  columns.err_tip = sqrtf(fit->var_tip);
  columns.err_q_over_pt = sqrtf(fit->var_q_over_pt);
  columns.err_cot_theta = sqrtf(fit->var_cot_theta);
  columns.err_zip = sqrtf(fit->var_zip);
  columns.cov_phi_tip = fit->cov_phi_tip;
  columns.cov_phi_q_over_pt = fit->cov_phi_q_over_pt;
  columns.cov_tip_q_over_pt = fit->cov_tip_q_over_pt;
  columns.cov_cot_theta_zip = fit->cov_cot_theta_zip;
  return columns;
}

// All NaN for an ntuplet that was not fitted.
FORMULA TrackFit fit_of(const TrackFit *fits, const uint8_t *early_duplicate, int32_t row) {
  if (!early_duplicate[row]) return fits[row];
  const TrackFit none = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                         NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
  return none;
}

// For FIT_COLUMNS: stores `columns` in a row of `table`, which may lack some of them.
#define STORE_FIT_COLUMN(Type, name, unit, meaning) \
  if (table->name) table->name[row] = columns.name;
