// The Kalman filter (R. Fruehwirth, Nucl. Instrum. Meth. A 262 (1987) 444): hits and material.
#pragma once

#include "kernels/following/helix.h"

// A hit less the track, in d and z, with the hit's own covariance there.
typedef struct {
  double path; // from the track's point to the hit
  double d, z;
  double dd, dz, zz;
} Residual;

// For a hit near the track's point, to which the track gets as a parabola. An axis e of the module
// appears in (d, z) as (e.n, ez - cot e.t).
FORMULA Residual residual_of(const Helix *at, const Measurement *hit) {
  const double dx = (double)hit->position.x - at->x, dy = (double)hit->position.y - at->y;
  const double k = curvature_of(at), left = left_of(at, dx, dy);
  const double s = ahead_of(at, dx, dy) * (1 + k * left);
  Residual r = {s, left - 0.5 * k * s * s, (double)hit->position.z - at->z - at->cot * s, 0, 0, 0};
  UNROLL for (int axis = 0; axis < 2; axis++) {
    const Vector e = axis ? hit->error_y : hit->error_x;
    const double in_d = left_of(at, (double)e.x, (double)e.y);
    const double in_z = (double)e.z - at->cot * ahead_of(at, (double)e.x, (double)e.y);
    r.dd += in_d * in_d;
    r.dz += in_d * in_z;
    r.zz += in_z * in_z;
  }
  return r;
}

// What such a hit would add. The track's errors get there as a straight line's do. NaN if their sum
// with the hit's is not positive.
FORMULA double chi2_of_hit(const TrackState *state, const Measurement *hit) {
  const Residual r = residual_of(&state->at, hit);
  const double(*c)[N_PARS] = state->cov, s = r.path;
  const double dd = r.dd + c[PAR_D][PAR_D] + s * (2 * c[PAR_D][PAR_PHI] + s * c[PAR_PHI][PAR_PHI]);
  const double zz = r.zz + c[PAR_Z][PAR_Z] + s * (2 * c[PAR_Z][PAR_COT] + s * c[PAR_COT][PAR_COT]);
  const double dz = r.dz + c[PAR_D][PAR_Z] +
                    s * (c[PAR_D][PAR_COT] + c[PAR_PHI][PAR_Z] + s * c[PAR_PHI][PAR_COT]);
  const double determinant = dd * zz - dz * dz;
  if (!(dd > 0 && determinant > 0)) return NAN_F64;
  return (r.d * r.d * zz - 2 * r.d * r.z * dz + r.z * r.z * dd) / determinant;
}

FORMULA void shift_helix(Helix *at, const double change[N_PARS]) {
  const double tx = at->tx, ty = at->ty, turn = change[PAR_PHI];
  const double cosine = 1 / sqrt(1 + turn * turn);
  at->x -= change[PAR_D] * ty;
  at->y += change[PAR_D] * tx;
  at->z += change[PAR_Z];
  at->tx = cosine * (tx - turn * ty);
  at->ty = cosine * (ty + turn * tx);
  at->u += change[PAR_U];
  set_cot(at, at->cot + change[PAR_COT]);
}

// Adds a measurement of of_d d + of_z z to the covariance, and to the parameters' `change`. Returns
// its chi2, or NaN if a variance is no longer positive.
FORMULA double add_measurement(TrackState *state, double change[N_PARS], double of_d, double of_z,
                               double value, double variance) {
  double with[N_PARS];
  UNROLL for (int i = 0; i < N_PARS; i++) with[i] =
      of_d * covariance_of(state, i, PAR_D) + of_z * covariance_of(state, i, PAR_Z);
  const double weight = 1 / (of_d * with[PAR_D] + of_z * with[PAR_Z] + variance);
  const double residual = value - of_d * change[PAR_D] - of_z * change[PAR_Z];
  bool positive = weight > 0;
  UNROLL for (int i = 0; i < N_PARS; i++) {
    const double gain = with[i] * weight;
    change[i] += gain * residual;
    UNROLL for (int j = i; j < N_PARS; j++) state->cov[i][j] -= gain * with[j];
    positive &= state->cov[i][i] > 0;
  }
  return positive ? residual * residual * weight : NAN_F64;
}

// Steps to a hit and adds it to the fit, as two independent measurements: inverting a matrix would
// lose too many digits where the track's errors are far above the hit's. Returns the chi2, or NaN.
FORMULA double add_hit(const Field *field, TrackState *state, const Measurement *hit) {
  step_to_point(field, state, hit->position);
  const Residual r = residual_of(&state->at, hit);
  const double slope = r.dz / r.dd;
  double change[N_PARS] = {0};
  double chi2 = add_measurement(state, change, 1, 0, r.d, r.dd);
  chi2 += add_measurement(state, change, -slope, 1, r.z - slope * r.d, r.zz - slope * r.dz);
  shift_helix(&state->at, change);
  return chi2;
}

// By Gauss's elimination, whose pivots must all be positive.
FORMULA bool is_positive_definite(TrackState state) {
  bool positive = true;
  UNROLL for (int pivot = 0; pivot < N_PARS; pivot++) {
    positive &= state.cov[pivot][pivot] > 0 && state.cov[pivot][pivot] < INFINITY_F64;
    UNROLL for (int i = pivot + 1; i < N_PARS; i++) {
      const double factor = state.cov[pivot][i] / state.cov[pivot][pivot];
      UNROLL for (int j = i; j < N_PARS; j++) state.cov[i][j] -= factor * state.cov[pivot][j];
    }
  }
  return positive;
}

typedef struct {
  float variance; // of the angle of scattering in one plane
  float loss;     // the share of the momentum
} Passage;

// For a particle with q/p = u. Scattering is by Highland's formula, in w radiation lengths:
// (0.0136 GeV (1 + 0.038 ln w) / (beta p))^2 w. The momentum falls by energy_loss w / beta^3.
FORMULA Passage passage_through(const Surface *surface, const Helix *at, MaterialModel model,
                                float u) {
  const float mass = model.particle_mass;
  const float x = (float)at->x, y = (float)at->y;
  const float incidence = surface->shape == SHAPE_BARREL
                              ? (float)ahead_of(at, at->x, at->y) / sqrtf(x * x + y * y)
                              : (float)at->cot;
  const float w =
      surface->material * (float)at->secant / max_f32(fabsf(incidence), model.min_incidence);
  const float slowness = 1 + mass * mass * u * u; // 1 / beta^2
  const float angle = 0.0136f * (1 + 0.038f * log_f32(max_f32(w, 1e-9f))) * u;
  const Passage passage = {angle * angle * slowness * w,
                           min_f32(surface->energy_loss * w * slowness * sqrtf(slowness) * fabsf(u),
                                   model.max_loss_share)};
  return passage;
}

// `share` of it, which is negative against the flight. Returns the factor by which u has grown.
FORMULA double add_material(TrackState *state, Passage passage, double share) {
  const double g = state->at.secant * state->at.secant;
  const double variance = fabs(share) * (double)passage.variance;
  const double factor = 1 / (1 - share * (double)passage.loss);
  state->cov[PAR_PHI][PAR_PHI] += variance * g;
  state->cov[PAR_COT][PAR_COT] += variance * g * g;
  state->at.u *= factor;
  return factor;
}
