// The track fit: a fast fit through three hits, then the Broken Line fit with multiple scattering
// (broken_line.h). The plain loop is
//
//   for each ntuplet that is no early duplicate
//     draw a rough helix through its first, a middle and its last hit
//     for each of its hits, outermost first: add it to the equations of the circle and of the line
//     solve both, and store the helix and its covariance in single precision
//
// The drivers bring ntuplets of one length together, for the lanes of a vector or of a warp.
#pragma once

#include "kernels/tracking/broken_line.h"
#include "kernels/tracking/track_fit.h"
#include "recoflow/launch.h"

// clang-format off
// What it reads.
#define NTUPLET_TO_FIT_COLUMNS(COLUMN) \
  COLUMN(const int16_t, n_hits) COLUMN(const int32_t, first_hit) \
  COLUMN(const uint8_t, early_duplicate)
VIEW(NtupletsToFit, NTUPLET_TO_FIT_COLUMNS);
#define HIT_ROW_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row)
VIEW(HitRows, HIT_ROW_COLUMNS);
#define MEASURED_HIT_COLUMNS(COLUMN) \
  COLUMN(const int16_t, layer) COLUMN(const float, x) COLUMN(const float, y) \
  COLUMN(const float, z) COLUMN(const float, r) COLUMN(const float, var_x) \
  COLUMN(const float, var_y) COLUMN(const int32_t, sensor)
VIEW(MeasuredHits, MEASURED_HIT_COLUMNS);

// What it writes.
#define FITTED_NTUPLET_COLUMNS(COLUMN) COLUMN(TrackFit, fit) FIT_COLUMNS(COLUMN)
VIEW(FittedNtuplets, FITTED_NTUPLET_COLUMNS);
// clang-format on

typedef struct {
  FitParams params;
  TrackerGeometry geometry; // without frames, modules lie along their layers
  MeasuredHits hits;
  NtupletsToFit ntuplets;
  HitRows ntuplet_hits;
  FittedNtuplets fitted;
} FitArgs;

KERNEL_SIGNATURE(fit_ntuplets, FitArgs);   // for each ntuplet
KERNEL_SIGNATURE(spell_out_fits, FitArgs); // likewise: the public columns

// One ntuplet in each lane, all fitted with the same number of hits.
typedef struct {
  int32_t n_fitted;
  int32_t n_hits[LANES];
  const int32_t *hit_rows[LANES];
} FitBatch;

// Version 11_2 takes the first hits; version 13 spreads them over the track.
FORMULA int32_t row_of_fit_hit(const FitArgs *args, const FitBatch *batch, int lane, int32_t j) {
  const int32_t n = batch->n_hits[lane], fitted = batch->n_fitted;
  if (args->params.fit_rule == FIT_V13 && n > fitted)
    j = j == fitted - 1 ? n - 1 : (2 * j * n + fitted) / (2 * fitted);
  return batch->hit_rows[lane][j];
}

FORMULA Point fetch_position(const FitArgs *args, const FitBatch *batch, int32_t j) {
  Point position;
  GATHER(position.x, lane, args->hits.x[row_of_fit_hit(args, batch, lane, j)]);
  GATHER(position.y, lane, args->hits.y[row_of_fit_hit(args, batch, lane, j)]);
  return position;
}

// Without a geometry, local x runs around the beam, and local y along it or, on a disk, outwards.
FORMULA ModuleFrame frame_of_hit(const FitArgs *args, int32_t row) {
  const MeasuredHits *hits = &args->hits;
  if (args->geometry.frames) return args->geometry.frames[hits->sensor[row]];
  const float cosine = hits->x[row] / hits->r[row], sine = hits->y[row] / hits->r[row];
  const ModuleFrame barrel = {{0, 0, 0}, {-sine, cosine, 0}, {0, 0, 1}};
  const ModuleFrame disk = {{0, 0, 0}, {-sine, cosine, 0}, {cosine, sine, 0}};
  return args->geometry.layers[hits->layer[row]].shape == SHAPE_BARREL ? barrel : disk;
}

FORMULA FitHit fetch_hit(const FitArgs *args, const FitBatch *batch, int32_t j) {
  const MeasuredHits *hits = &args->hits;
  int32_t rows[LANES];
  ModuleFrame frames[LANES];
  UNROLL FOR_LANES (lane) {
    rows[lane] = row_of_fit_hit(args, batch, lane, j);
    frames[lane] = frame_of_hit(args, rows[lane]);
  }
  FitHit hit;
  GATHER(hit.position.x, lane, hits->x[rows[lane]]);
  GATHER(hit.position.y, lane, hits->y[rows[lane]]);
  GATHER(hit.z, lane, hits->z[rows[lane]]);
  GATHER(hit.var_x, lane, hits->var_x[rows[lane]]);
  GATHER(hit.var_y, lane, hits->var_y[rows[lane]]);
  GATHER(hit.axis_x[0], lane, frames[lane].axis_x.x);
  GATHER(hit.axis_x[1], lane, frames[lane].axis_x.y);
  GATHER(hit.axis_x[2], lane, frames[lane].axis_x.z);
  GATHER(hit.axis_y[0], lane, frames[lane].axis_y.x);
  GATHER(hit.axis_y[1], lane, frames[lane].axis_y.y);
  GATHER(hit.axis_y[2], lane, frames[lane].axis_y.z);
  return hit;
}

// Version 13 draws the rough circle through the one of two middle hits that is nearer the centre
// of the track. Version 11_2 takes the charge from the first and last steps.
FORMULA RoughHelix fast_fit(const FitArgs *args, const FitBatch *batch, const FitHit *first,
                            const FitHit *last) {
  const int32_t n = batch->n_fitted;
  const Point from = first->position, to = last->position;
  Point middle = fetch_position(args, batch, n / 2);
  if (args->params.fit_rule == FIT_V13 && n > 3) {
    const Point earlier = fetch_position(args, batch, n / 2 - 1);
    const Point centre = point_of(0.5 * (from.x + to.x), 0.5 * (from.y + to.y));
    const Point a = minus(earlier, centre), b = minus(middle, centre);
    const Real keep = real_above(dot(a, a), dot(b, b));
    middle = point_of(keep * middle.x + (1 - keep) * earlier.x,
                      keep * middle.y + (1 - keep) * earlier.y);
  }
  const bool by_ends = args->params.fit_rule == FIT_V11_2 && n > 3;
  const Real turn = cross(minus(by_ends ? fetch_position(args, batch, 1) : middle, from),
                          minus(to, by_ends ? fetch_position(args, batch, n - 2) : middle));
  return rough_helix(&args->params, first, middle, last, turn);
}

FORMULA Helix fit_helix(const FitArgs *args, const FitBatch *batch) {
  const FitParams *params = &args->params;
  const int32_t last = batch->n_fitted - 1;
  const FitHit first_hit = fetch_hit(args, batch, 0);
  FitHit hit = fetch_hit(args, batch, last);
  const RoughHelix rough = fast_fit(args, batch, &first_hit, &hit);
  TrackHit outer = track_hit(params, &rough, &hit, rough.last_path);
  hit = fetch_hit(args, batch, last - 1);
  TrackHit inner = track_hit(params, &rough, &hit, path_to(&rough, hit.position));
  Equations circle = start_equations(outer.in_circle, inner.in_circle);
  Equations line = start_equations(outer.in_line, inner.in_line);
  Real scattering = scattering_variance(params, &rough, line.a_along - line.b_along);
  for (int32_t j = last - 2; j >= 0; j--) {
    outer = inner;
    hit = fetch_hit(args, batch, j);
    inner = track_hit(params, &rough, &hit, j ? path_to(&rough, hit.position) : rough.first_path);
    const Real before = scattering_variance(params, &rough, line.b_along - inner.in_line.along);
    const Real kink_weight = 1 / (scattering + before);
    line = add_hit(&line, inner.in_line, kink_weight, false);
    circle = add_hit(&circle, inner.in_circle, kink_weight * rough.cos_dip * rough.cos_dip, true);
    scattering = before;
  }
  if (params->b_field == 0) circle.dd += 1e40; // which holds the curvature at 0
  Helix helix;
  finish_line(&rough, &line, scattering, &helix);
  finish_circle(params, &rough, &circle, inner.normal, outer.normal, scattering, &helix);
  return helix;
}

// Fits the LANES ntuplets listed, which need not differ.
STEP void fit_together(const FitArgs *args, const int32_t *ntuplets, int32_t n_fitted) {
  FitBatch batch;
  batch.n_fitted = n_fitted;
  FOR_LANES (lane) {
    batch.n_hits[lane] = args->ntuplets.n_hits[ntuplets[lane]];
    batch.hit_rows[lane] = args->ntuplet_hits.hit_row + args->ntuplets.first_hit[ntuplets[lane]];
  }
  const Helix helix = fit_helix(args, &batch);
  const Covariance *c = &helix.circle_covariance;
  const float b_field = args->params.b_field != 0 ? args->params.b_field : NAN;
  const double per_gev = (double)(1.0f / b_field);
  const Real phi = real_atan2(helix.circle.direction.y, helix.circle.direction.x);
  const Real pt = fabs((double)b_field) / real_abs(helix.circle.curvature);
  const Real chi2 = helix.chi2 / (double)(2 * n_fitted - 4 - (args->params.b_field != 0));
  FOR_LANES (lane) {
    TrackFit fit;
    fit.pt = (float)LANE(pt, lane);
    fit.phi = (float)LANE(phi, lane);
    fit.tip = (float)LANE(helix.circle.tip, lane);
    fit.zip = (float)LANE(helix.zip, lane);
    fit.chi2 = (float)LANE(chi2, lane);
    fit.q_over_pt = (float)(LANE(helix.circle.curvature, lane) * per_gev);
    fit.cot_theta = (float)LANE(helix.cot_theta, lane);
    fit.cov_phi_tip = (float)LANE(c->at[0][1], lane);
    fit.cov_phi_q_over_pt = (float)(LANE(c->at[0][2], lane) * per_gev);
    fit.cov_tip_q_over_pt = (float)(LANE(c->at[1][2], lane) * per_gev);
    fit.cov_cot_theta_zip = (float)LANE(helix.cov_cot_theta_zip, lane);
    fit.var_q_over_pt = (float)(LANE(c->at[2][2], lane) * per_gev * per_gev);
    fit.var_cot_theta = (float)LANE(helix.var_cot_theta, lane);
    fit.var_zip = (float)LANE(helix.var_zip, lane);
    fit.var_phi = (float)LANE(c->at[0][0], lane);
    fit.var_tip = (float)LANE(c->at[1][1], lane);
    args->fitted.fit[ntuplets[lane]] = fit;
  }
}

// 0 for an ntuplet that is not to be fitted.
STEP int32_t hits_to_fit(const FitArgs *args, int32_t ntuplet) {
  if (args->ntuplets.early_duplicate[ntuplet]) return 0;
  return min_i32(args->ntuplets.n_hits[ntuplet], args->params.max_fit_hits);
}
