// The Broken Line fit (V. Blobel, NIM A 566 (2006) 14). A rough helix is corrected by an offset u_j
// at each hit, once in the x-y plane and once in the s-z plane, where s is the transverse path.
// Each of the two fits minimises
//
//   sum over hits of w_j (measured_j - u_j)^2 + sum over inner hits of kink_j^2 / scattering_j,
//   kink_j = (u_j+1 - u_j) / (s_j+1 - s_j) - (u_j - u_j-1) / (s_j - s_j-1) + d (s_j+1 - s_j-1) / 2,
//
// where the change of curvature d exists only in x-y. The normal equations are banded, and only
// u_0, u_1 and d are needed. So hits are added from the outermost inwards and each offset is
// eliminated as soon as it is complete: a track of any length is fitted in a few registers.
#pragma once

#include "kernels/tracking/circle.h"

typedef enum { FIT_V13, FIT_V11_2 } FitRule;

typedef struct {
  int32_t fit_rule, max_fit_hits;
  bool charge_factor, true_jacobians;
  float b_field; // GeV/cm: pt = |b_field| * radius
  double material_per_cm, scattering_factor, scattering_max_pt, field_off_pt;
} FitParams;

// Its covariance is var_x axis_x axis_x^T + var_y axis_y axis_y^T.
typedef struct {
  Point position;
  Real z;
  Real var_x, var_y;
  Real axis_x[3], axis_y[3];
} FitHit;

typedef struct {
  Point centre;
  Real radius, charge;
  Real slope, cos_dip, sin_dip; // dz/ds = tan(dip)
  Real first_path, last_path;   // s of the first and last hit
  Real first_across;            // the first hit's distance from the line z = slope s
  Real scattering;              // the variance of a kink, less the factors that depend on length
} RoughHelix;

// The signed transverse path from the point nearest the beam line.
FORMULA Real path_to(const RoughHelix *helix, Point position) {
  const Point arm = minus(position, helix->centre);
  return helix->charge * helix->radius *
         real_atan2(cross(helix->centre, arm), -dot(arm, helix->centre));
}

// cm. The rough helix is never straighter, so that distances from it keep their digits.
#define WIDEST_RADIUS 1e9

// The helix through three hits, or without a field its tangent at the first. `turn` is positive if
// the track turns anticlockwise.
FORMULA RoughHelix rough_helix(const FitParams *params, const FitHit *first, Point middle,
                               const FitHit *last, Real turn) {
  RoughHelix helix;
  const Point a = minus(middle, first->position), b = minus(last->position, first->position);
  const Real aa = dot(a, a), bb = dot(b, b);
  const Point inwards = point_of(b.y * aa - a.y * bb, a.x * bb - b.x * aa);
  helix.charge = 1 - 2 * real_above(turn, real_of(0));
  const Real least = (real_abs(inwards.x) + real_abs(inwards.y)) * (0.5 / WIDEST_RADIUS);
  const Real bent = params->b_field != 0 ? real_above(real_abs(cross(a, b)), least) : real_of(0);
  const Point arm = scaled(inwards, 0.5 / (bent * cross(a, b) - (1 - bent) * helix.charge * least));
  helix.centre = point_of(first->position.x + arm.x, first->position.y + arm.y);
  helix.radius = real_sqrt(dot(arm, arm));
  helix.first_path = path_to(&helix, first->position);
  helix.last_path = path_to(&helix, last->position);
  const Real half_turn = PI_F64 * helix.radius, path = helix.last_path - helix.first_path;
  const Real extra_turns = real_above(path, half_turn) - real_above(-half_turn, path);
  helix.slope = (last->z - first->z) / (path - 2 * half_turn * extra_turns);
  helix.cos_dip = 1 / real_sqrt(1 + helix.slope * helix.slope);
  helix.sin_dip = helix.slope * helix.cos_dip;
  helix.first_across = helix.cos_dip * first->z - helix.sin_dip * helix.first_path;
  const Real pt = params->b_field == 0 ? real_of(params->field_off_pt)
                                       : real_min(fabs((double)params->b_field) * helix.radius,
                                                  real_of(params->scattering_max_pt));
  const Real angle = 0.0136 * helix.cos_dip / pt;
  helix.scattering = params->scattering_factor * angle * angle;
  return helix;
}

// Highland's formula for X radiation lengths: (0.0136 GeV / p)^2 X (1 + 0.038 ln X)^2.
FORMULA Real scattering_variance(const FitParams *params, const RoughHelix *helix, Real length) {
  const Real thickness = real_abs(length) * params->material_per_cm;
  const Real correction = 1 + 0.038 * real_log(thickness);
  return helix->scattering * thickness * correction * correction;
}

// A hit in one of the two planes: its place along the rough helix, and its distance from it.
typedef struct {
  Real along, across, weight;
} Measurement;

typedef struct {
  Point normal;
  Measurement in_circle, in_line;
} TrackHit;

FORMULA Real weight_along(const FitHit *hit, Point in_plane, Real z) {
  const Real x = in_plane.x * hit->axis_x[0] + in_plane.y * hit->axis_x[1] + z * hit->axis_x[2];
  const Real y = in_plane.x * hit->axis_y[0] + in_plane.y * hit->axis_y[1] + z * hit->axis_y[2];
  return 1 / (hit->var_x * x * x + hit->var_y * y * y);
}

// The track runs along charge * (normal.y, -normal.x); CMS leaves that charge out.
FORMULA TrackHit track_hit(const FitParams *params, const RoughHelix *helix, const FitHit *hit,
                           Real path) {
  const Point arm = minus(hit->position, helix->centre);
  const Real distance = real_sqrt(dot(arm, arm));
  const Point normal = scaled(arm, 1 / distance);
  const Real tilt = params->charge_factor ? helix->charge * helix->sin_dip : helix->sin_dip;
  const TrackHit result = {
      normal,
      {path, distance - helix->radius, weight_along(hit, normal, real_of(0))},
      {helix->cos_dip * path + helix->sin_dip * hit->z,
       helix->cos_dip * hit->z - helix->sin_dip * path - helix->first_across,
       weight_along(hit, point_of(-tilt * normal.y, tilt * normal.x), helix->cos_dip)}};
  return result;
}

// chi2 = u^T M u - 2 u^T y + rest, in the offsets a and b of the two innermost hits so far (b is
// the inner) and the change of curvature d.
typedef struct {
  Real aa, ab, bb, ad, bd, dd;
  Real ya, yb, yd, rest;
  Real a_along, b_along, over_step;
} Equations;

FORMULA Equations start_equations(Measurement a, Measurement b) {
  const Real zero = real_of(0), ya = a.weight * a.across, yb = b.weight * b.across;
  const Equations start = {a.weight,
                           zero,
                           b.weight,
                           zero,
                           zero,
                           zero,
                           ya,
                           yb,
                           zero,
                           ya * a.across + yb * b.across,
                           a.along,
                           b.along,
                           1 / (a.along - b.along)};
  return start;
}

// Adds the next hit c and the kink at b, and eliminates a.
FORMULA Equations add_hit(const Equations *old, Measurement c, Real kink_weight, bool bends) {
  const Real ga = old->over_step, gc = 1 / (old->b_along - c.along), gb = -(ga + gc);
  const Real ka = kink_weight * ga, kb = kink_weight * gb, kc = kink_weight * gc;
  const Real ab = old->ab + ka * gb, ac = ka * gc, pivot = 1 / (old->aa + ka * ga);
  const Real by_b = ab * pivot, by_c = ac * pivot, yc = c.weight * c.across;
  Equations next = *old;
  next.aa = old->bb + kb * gb - by_b * ab;
  next.ab = kb * gc - by_b * ac;
  next.bb = c.weight + kc * gc - by_c * ac;
  next.ya = old->yb - by_b * old->ya;
  next.yb = yc - by_c * old->ya;
  next.rest = old->rest + yc * c.across - old->ya * old->ya * pivot;
  next.a_along = old->b_along;
  next.b_along = c.along;
  next.over_step = gc;
  if (bends) {
    const Real gd = 0.5 * (old->a_along - c.along), ad = old->ad + ka * gd, by_d = ad * pivot;
    next.ad = old->bd + kb * gd - by_b * ad;
    next.bd = kc * gd - by_c * ad;
    next.dd = old->dd + kink_weight * gd * gd - by_d * ad;
    next.yd = old->yd - by_d * old->ya;
  }
  return next;
}

// The first two offsets and the change of curvature, with their covariance.
typedef struct {
  Real u0, u1, bend, chi2;
  Covariance covariance;
} Offsets;

FORMULA Offsets solve_straight(const Equations *e) {
  const Real pivot = 1 / e->aa, by_b = e->ab * pivot, zero = real_of(0);
  const Real var0 = 1 / (e->bb - by_b * e->ab), y0 = e->yb - by_b * e->ya, u0 = y0 * var0;
  const Offsets offsets = {u0,
                           e->ya * pivot - by_b * u0,
                           zero,
                           e->rest - e->ya * e->ya * pivot - y0 * u0,
                           {{{var0, -by_b * var0, zero},
                             {-by_b * var0, pivot + by_b * by_b * var0, zero},
                             {zero, zero, zero}}}};
  return offsets;
}

FORMULA Offsets solve_bent(const Equations *e) {
  const Real pivot = 1 / e->dd, by_a = e->ad * pivot, by_b = e->bd * pivot;
  Equations reduced = *e;
  reduced.aa -= by_a * e->ad;
  reduced.ab -= by_a * e->bd;
  reduced.bb -= by_b * e->bd;
  reduced.ya -= by_a * e->yd;
  reduced.yb -= by_b * e->yd;
  reduced.rest -= e->yd * e->yd * pivot;
  Offsets offsets = solve_straight(&reduced);
  Covariance *c = &offsets.covariance;
  offsets.bend = e->yd * pivot - by_a * offsets.u1 - by_b * offsets.u0;
  c->at[0][2] = c->at[2][0] = -(by_b * c->at[0][0] + by_a * c->at[0][1]);
  c->at[1][2] = c->at[2][1] = -(by_b * c->at[0][1] + by_a * c->at[1][1]);
  c->at[2][2] = pivot - by_b * c->at[0][2] - by_a * c->at[1][2];
  return offsets;
}

// The line in s-z, and its derivatives by the slope and offset from which it was made.
typedef struct {
  Real cot_theta, zip;
  Real cot_by_slope, zip_by_slope, zip_by_offset;
} Line;

// From a slope and an offset at `along`, both measured from the rough helix.
FORMULA Line line_at_beam(const RoughHelix *helix, Real along, Real slope, Real offset) {
  const Real at_beam = offset - slope * along;
  const Real f = 1 / (helix->cos_dip - slope * helix->sin_dip);
  const Line line = {(helix->sin_dip + slope * helix->cos_dip) * f, at_beam * f, f * f,
                     at_beam * helix->sin_dip * f * f - along * f, f};
  return line;
}

typedef struct {
  Circle circle;
  Covariance circle_covariance; // of phi, tip and curvature
  Real cot_theta, zip, var_cot_theta, cov_cot_theta_zip, var_zip;
  Real chi2; // of both fits
} Helix;

// `scattering` is the variance of the angle before the first hit.
FORMULA void finish_line(const RoughHelix *rough, const Equations *equations, Real scattering,
                         Helix *helix) {
  const Offsets offsets = solve_straight(equations);
  const Covariance *c = &offsets.covariance;
  const Real step = equations->over_step;
  const Real var_slope = (c->at[0][0] - 2 * c->at[0][1] + c->at[1][1]) * step * step + scattering;
  const Real slope_offset = (c->at[0][1] - c->at[0][0]) * step;
  const Line line = line_at_beam(rough, equations->b_along, (offsets.u1 - offsets.u0) * step,
                                 offsets.u0 + rough->first_across);
  const Real zip_slope = line.zip_by_slope * var_slope + line.zip_by_offset * slope_offset;
  const Real zip_offset = line.zip_by_slope * slope_offset + line.zip_by_offset * c->at[0][0];
  helix->cot_theta = line.cot_theta;
  helix->zip = line.zip;
  helix->var_cot_theta = line.cot_by_slope * line.cot_by_slope * var_slope;
  helix->cov_cot_theta_zip = line.cot_by_slope * zip_slope;
  helix->var_zip = zip_slope * line.zip_by_slope + zip_offset * line.zip_by_offset;
  helix->chi2 = offsets.chi2;
}

FORMULA void take_step(Helix *helix, CircleStep step) {
  helix->circle = step.circle;
  helix->circle_covariance = propagate(&step.jacobian, &helix->circle_covariance);
}

FORMULA Point corrected_hit(const RoughHelix *rough, Point normal, Real offset) {
  const Point arm = scaled(normal, rough->radius + offset);
  return point_of(rough->centre.x + arm.x, rough->centre.y + arm.y);
}

FORMULA void finish_circle(const FitParams *params, const RoughHelix *rough,
                           const Equations *equations, Point first_normal, Point second_normal,
                           Real scattering, Helix *helix) {
  const Offsets offsets = solve_bent(equations);
  const Real curvature = rough->charge * (1 / rough->radius + offsets.bend);
  const Point first = corrected_hit(rough, first_normal, offsets.u0);
  const Chord chord = {minus(corrected_hit(rough, second_normal, offsets.u1), first), first_normal,
                       second_normal};
  const bool v13 = params->fit_rule == FIT_V13, as_in_v13 = v13 && !params->true_jacobians;
  Covariance *c = &helix->circle_covariance;
  *c = offsets.covariance;
  c->at[0][2] = c->at[2][0] *= rough->charge;
  c->at[1][2] = c->at[2][1] *= rough->charge;
  if (params->true_jacobians) {
    take_step(helix, circle_at_first_hit(chord, curvature));
  } else {
    take_step(helix, cms_circle_at_midpoint(chord, curvature, rough->charge, rough->radius, v13));
    take_step(helix, shift_circle(helix->circle, scaled(chord.step, real_of(0.5)), as_in_v13));
  }
  c->at[0][0] += (1 + rough->slope * rough->slope) * scattering;
  take_step(helix, shift_circle(helix->circle, first, as_in_v13));
  helix->chi2 = real_max(helix->chi2 + offsets.chi2, real_of(0));
}
