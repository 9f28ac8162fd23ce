// A circle in the x-y plane with its covariance, and the ways in which the fit re-expresses it.
#pragma once

#include "kernels/tracking/real.h"

typedef struct {
  Real x, y;
} Point;

FORMULA Point point_of(Real x, Real y) {
  const Point point = {x, y};
  return point;
}

FORMULA Point minus(Point a, Point b) { return point_of(a.x - b.x, a.y - b.y); }
FORMULA Point scaled(Point a, Real factor) { return point_of(a.x * factor, a.y * factor); }
FORMULA Real dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
FORMULA Real cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

// At its point nearest the origin, (tip sin phi, -tip cos phi), it runs along (cos phi, sin phi).
// The curvature, in 1/cm, is positive for clockwise motion.
typedef struct {
  Point direction;
  Real tip, curvature;
} Circle;

// The derivatives of a new phi and tip by three old parameters, of which the last is the curvature.
typedef struct {
  Real phi[3], tip[3];
} Jacobian;

typedef struct {
  Circle circle;
  Jacobian jacobian;
} CircleStep;

typedef struct {
  Real at[3][3];
} Covariance;

// J C J^T
FORMULA Covariance propagate(const Jacobian *j, const Covariance *c) {
  Real phi[3], tip[3];
  for (int k = 0; k < 3; k++) {
    phi[k] = j->phi[0] * c->at[0][k] + j->phi[1] * c->at[1][k] + j->phi[2] * c->at[2][k];
    tip[k] = j->tip[0] * c->at[0][k] + j->tip[1] * c->at[1][k] + j->tip[2] * c->at[2][k];
  }
  const Real phi_phi = phi[0] * j->phi[0] + phi[1] * j->phi[1] + phi[2] * j->phi[2];
  const Real phi_tip = phi[0] * j->tip[0] + phi[1] * j->tip[1] + phi[2] * j->tip[2];
  const Real tip_tip = tip[0] * j->tip[0] + tip[1] * j->tip[1] + tip[2] * j->tip[2];
  const Covariance result = {
      {{phi_phi, phi_tip, phi[2]}, {phi_tip, tip_tip, tip[2]}, {phi[2], tip[2], c->at[2][2]}}};
  return result;
}

// The same circle in the frame where the old origin is at `shift` (V. Karimaki, NIM A 305 (1991)
// 187). CMSSW 13 has the offset across the track in one derivative where that along it belongs.
FORMULA CircleStep shift_circle(Circle old, Point shift, bool as_in_v13) {
  const Real k = old.curvature;
  const Real along = dot(shift, old.direction), across = cross(shift, old.direction) + old.tip;
  const Real distance2 = across * across + along * along;
  const Real a = 1 + k * old.tip, v = 1 + k * across, big_a = 2 * across + k * distance2;
  const Real u = real_sqrt(1 + k * big_a), over_u = 1 / u, over_u1 = 1 / (1 + u);
  const Real xi = over_u * over_u;
  const Real nu = 0.5 * big_a * over_u * over_u1 * over_u1, mu = over_u * over_u1 + k * nu;
  const Point direction =
      point_of(a * old.direction.x - k * shift.y, a * old.direction.y + k * shift.x);
  const CircleStep step = {{scaled(direction, over_u), big_a * over_u1, k},
                           {{xi * a * v, -xi * k * k * (as_in_v13 ? across : along), xi * along},
                            {2 * mu * a * along, 2 * mu * v, mu * distance2 - nu * big_a}}};
  return step;
}

// The first two hits as the fit corrected them: the step from one to the other, and the unit
// normals along which the fit moves them.
typedef struct {
  Point step, first_normal, second_normal;
} Chord;

// The circle of this curvature through both ends, with the first as origin. Its direction there is
// the chord's, turned by asin(k |e| / 2). The old parameters are the two offsets and the curvature.
FORMULA CircleStep circle_at_first_hit(Chord chord, Real curvature) {
  const Point e = chord.step, n0 = chord.first_normal, n1 = chord.second_normal;
  const Real length = real_sqrt(dot(e, e)), over_length = 1 / length;
  const Point along = scaled(e, over_length);
  const Real sine = 0.5 * curvature * length, cosine = real_sqrt(1 - sine * sine);
  const Point direction =
      point_of(along.x * cosine - along.y * sine, along.y * cosine + along.x * sine);
  const Real half_secant = 0.5 / cosine, turn = curvature * half_secant, zero = real_of(0);
  const CircleStep step = {
      {direction, zero, curvature},
      {{curvature * dot(n0, direction) - cross(along, n0) * over_length - turn * dot(along, n0),
        cross(along, n1) * over_length + turn * dot(along, n1), length * half_secant},
       {cross(n0, direction), zero, zero}}};
  return step;
}

// CMSSW's form, with the chord's midpoint as origin and the sagitta of the rough circle. Its
// Jacobian is not the derivative; version 11_2 leaves out the row of the tip.
FORMULA CircleStep cms_circle_at_midpoint(Chord chord, Real curvature, Real charge, Real radius,
                                          bool has_tip_row) {
  const Point e = chord.step, n0 = chord.first_normal, n1 = chord.second_normal;
  const Real length2 = dot(e, e), over_length2 = 1 / length2, zero = real_of(0);
  const Real height = real_sqrt(radius * radius - 0.25 * length2);
  const Real tip_factor = has_tip_row ? charge / height : zero;
  const CircleStep step = {
      {scaled(e, real_sqrt(over_length2)), charge * (height - radius), curvature},
      {{cross(e, n0) * over_length2, cross(e, n1) * over_length2, zero},
       {dot(e, n0) * tip_factor, dot(e, n1) * tip_factor, zero}}};
  return step;
}
