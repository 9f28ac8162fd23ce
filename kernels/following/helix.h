// A track's state, and its steps through the field. Paths s are measured in the plane x-y.
#pragma once

#include "kernels/following/field.h"

// The covariance is that of these, in the plane through the track's point that is normal to t.
// D is the offset along n = (-ty, tx), to the left of the flight.
enum { PAR_D, PAR_PHI, PAR_Z, PAR_COT, PAR_U, N_PARS };

typedef struct {
  double x, y, z;
  double tx, ty; // cos phi, sin phi
  double cot;    // pz / pt
  double u;      // q / p
  double secant; // p / pt = sqrt(1 + cot^2)
  Vector field;  // at the point
} Helix;

typedef struct {
  Helix at;
  double cov[N_PARS][N_PARS]; // [i][j] with i <= j
} TrackState;

FORMULA void set_cot(Helix *helix, double cot) {
  helix->cot = cot;
  helix->secant = sqrt(1 + cot * cot);
}

// The parts along t and n of a vector in x-y.
FORMULA double ahead_of(const Helix *helix, double x, double y) {
  return x * helix->tx + y * helix->ty;
}
FORMULA double left_of(const Helix *helix, double x, double y) {
  return y * helix->tx - x * helix->ty;
}

// dphi/ds = u secant (cot B.t - Bz), without the u.
FORMULA double bending_of(const Helix *helix) {
  const Vector b = helix->field;
  return helix->secant * (helix->cot * ahead_of(helix, (double)b.x, (double)b.y) - (double)b.z);
}

FORMULA double curvature_of(const Helix *helix) { return helix->u * bending_of(helix); }

// dcot/ds = u secant^3 B.n
FORMULA double steepening_of(const Helix *helix) {
  const double cube = helix->secant * helix->secant * helix->secant;
  return helix->u * cube * left_of(helix, (double)helix->field.x, (double)helix->field.y);
}

// An arc of curvature k that turns by a = k s.
typedef struct {
  double k, s, sine, cosine;
  double ahead; // sin(a) / k
  double sag;   // (1 - cos a) / k^2
  double lag;   // (s - ahead) / k
} Arc;

// Series in the half angle, which hold for k = 0 too, and to 1e-9 up to half a turn.
FORMULA Arc arc_of(double k, double s) {
  const double half = 0.5 * k * s, q = half * half, q2 = q * q;
  const double odd =
      (1.0 / 6 - q * (1.0 / 120)) +
      q2 * ((1.0 / 5040 - q * (1.0 / 362880)) + q2 * (1.0 / 39916800 - q * (1.0 / 6227020800)));
  const double even =
      (0.5 - q * (1.0 / 24)) +
      q2 * ((1.0 / 720 - q * (1.0 / 40320)) +
            q2 * ((1.0 / 3628800 - q * (1.0 / 479001600)) + q2 * (1.0 / 87178291200)));
  const double chord = s * (1 - q * odd), ahead = chord * (1 - q * even), sag = 0.5 * chord * chord;
  const Arc arc = {k,
                   s,
                   k * ahead,
                   1 - k * k * sag,
                   ahead,
                   sag,
                   0.5 * s * s * half * (odd + even - q * odd * even)};
  return arc;
}

FORMULA void move_along(Helix *helix, const Arc *arc) {
  const double tx = helix->tx, ty = helix->ty, left = arc->k * arc->sag;
  helix->x += arc->ahead * tx - left * ty;
  helix->y += arc->ahead * ty + left * tx;
  helix->z += helix->cot * arc->s;
  helix->tx = arc->cosine * tx - arc->sine * ty;
  helix->ty = arc->cosine * ty + arc->sine * tx;
}

// The derivatives of d, phi and z after an arc by the five parameters before it; cot and u stay.
// A map's gradients are left out.
typedef struct {
  Arc arc;
  double cot, k_by_cot, k_by_u;
} Jacobian;

FORMULA Jacobian jacobian_of(const Helix *start, double bending, double s) {
  const double k = start->u * bending;
  const Jacobian jacobian = {arc_of(k, s), start->cot,
                             k * start->cot / (start->secant * start->secant), bending};
  return jacobian;
}

FORMULA void apply_jacobian(const Jacobian *jacobian, double change[N_PARS]) {
  const Arc *arc = &jacobian->arc;
  const double d = change[PAR_D], phi = change[PAR_PHI];
  const double dk = jacobian->k_by_u * change[PAR_U] + jacobian->k_by_cot * change[PAR_COT];
  change[PAR_D] = arc->cosine * d + arc->ahead * phi + arc->sag * dk;
  change[PAR_PHI] = arc->cosine * phi - arc->k * arc->sine * d + arc->ahead * dk;
  change[PAR_Z] += arc->s * change[PAR_COT] -
                   jacobian->cot * (arc->sine * d + arc->k * arc->sag * phi + arc->lag * dk);
}

FORMULA double covariance_of(const TrackState *state, int i, int j) {
  return i <= j ? state->cov[i][j] : state->cov[j][i];
}

// C becomes J C J^T.
FORMULA void carry_covariance(TrackState *state, const Jacobian *jacobian) {
  double columns[N_PARS][N_PARS];
  UNROLL for (int j = 0; j < N_PARS; j++) {
    UNROLL for (int i = 0; i < N_PARS; i++) columns[j][i] = covariance_of(state, i, j);
    apply_jacobian(jacobian, columns[j]);
  }
  UNROLL for (int i = 0; i < PAR_COT; i++) {
    double row[N_PARS];
    UNROLL for (int j = 0; j < N_PARS; j++) row[j] = columns[j][i];
    apply_jacobian(jacobian, row);
    UNROLL for (int j = i; j < N_PARS; j++) state->cov[i][j] = row[j];
  }
}

// How the track turns at some point.
typedef struct {
  double bending, steepening;
} Turning;

// At the path s, which is reached with a guess of the turning on the way.
FORMULA Turning turning_after(const Field *field, Helix helix, Turning guess, double s) {
  const Arc arc = arc_of(helix.u * guess.bending, s);
  move_along(&helix, &arc);
  helix.z += 0.5 * s * s * guess.steepening;
  set_cot(&helix, helix.cot + s * guess.steepening);
  helix.field = field_at(field, helix.x, helix.y, helix.z);
  const Turning turning = {bending_of(&helix), steepening_of(&helix)};
  return turning;
}

// In a map, the turning is read at the two points of Gauss's rule. The arc takes their mean, and
// their difference shifts it sideways.
FORMULA void step_by(const Field *field, TrackState *state, double s) {
  const double early = 0.21132486540518712, late = 1 - early;
  Helix *helix = &state->at;
  Turning first = {bending_of(helix), field->map ? steepening_of(helix) : 0}, second = first;
  if (field->map && fabs(s) > (double)field->short_step) {
    first = turning_after(field, *helix, first, early * s);
    second = turning_after(field, *helix, first, late * s);
  }
  const Jacobian jacobian = jacobian_of(helix, 0.5 * (first.bending + second.bending), s);
  const double tx = helix->tx, ty = helix->ty;
  move_along(helix, &jacobian.arc);
  carry_covariance(state, &jacobian);
  if (!field->map) return;
  const double mid_x = tx + helix->tx, mid_y = ty + helix->ty;
  const double shift = helix->u * (first.bending - second.bending) * s * s /
                       sqrt(48 * (mid_x * mid_x + mid_y * mid_y));
  helix->x -= shift * mid_y;
  helix->y += shift * mid_x;
  helix->z += 0.5 * s * s * (late * first.steepening + early * second.steepening);
  set_cot(helix, helix->cot + 0.5 * s * (first.steepening + second.steepening));
  helix->field = field_at(field, helix->x, helix->y, helix->z);
}

// atan2(k y, x) / k. Paths need only single precision: what a step leaves over is allowed for.
FORMULA double path_of_angle(double k, double y, double x) {
  if (!(fabs(k * y) < 0.1 * x)) return (double)atan2_f32((float)(k * y), (float)x) / k;
  const double ratio = y / x, q = k * k * ratio * ratio;
  return ratio * (1 - q * (1.0 / 3 - q * (1.0 / 5 - q * (1.0 / 7))));
}

// To the closest approach in x-y, within half a turn either way.
FORMULA double path_to_point(const Helix *helix, Vector point) {
  const double k = curvature_of(helix);
  const double dx = (double)point.x - helix->x, dy = (double)point.y - helix->y;
  return path_of_angle(k, ahead_of(helix, dx, dy), 1 - k * left_of(helix, dx, dy));
}

// To where a track that leads outwards crosses this radius, ahead or behind; NaN if it does not.
FORMULA double path_to_radius(const Helix *helix, double radius) {
  const double k = curvature_of(helix), outwards = ahead_of(helix, helix->x, helix->y);
  const double gap = radius * radius - (helix->x * helix->x + helix->y * helix->y);
  const double square =
      outwards * outwards + gap * (1 + k * left_of(helix, helix->x, helix->y) - 0.25 * k * k * gap);
  return square >= 0 ? 2 * path_of_angle(k, gap, 2 * (outwards + sqrt(square))) : NAN_F64;
}

// A long step in a map ends a little off, and a second mends that.
FORMULA void step_to_point(const Field *field, TrackState *state, Vector point) {
  for (int rounds = field->map ? 2 : 1; rounds > 0; rounds--) {
    const double s = path_to_point(&state->at, point);
    step_by(field, state, s);
    if (!(fabs(s) > (double)field->short_step)) break;
  }
}
