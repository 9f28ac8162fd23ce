// The axis of a shower: the principal axis of its cells that points most nearly away from the
// origin. It is all in float64, since float32 cannot tell whether a cluster is flat.
#pragma once

#include "kernels/calo/vector.h"

// Of a symmetric matrix, on its way to the eigenvalues. off[k] joins the two rows other than k.
typedef struct {
  double diagonal[3], off[3];
  Vector64 vectors[3];
} Eigensystem;

// One Jacobi rotation, which makes off[k] zero.
FORMULA void rotate_away(Eigensystem *system, int k) {
  const int p = (k + 1) % 3, q = (k + 2) % 3;
  const double off = system->off[k];
  if (off == 0) return;
  const double half_gap = 0.5 * (system->diagonal[q] - system->diagonal[p]);
  const double reach = fabs(half_gap) + sqrt(half_gap * half_gap + off * off);
  const double tangent = ratio_or_zero(half_gap < 0 ? -off : off, reach);
  const double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
  system->diagonal[p] -= tangent * off;
  system->diagonal[q] += tangent * off;
  system->off[k] = 0;
  const double with_p = system->off[q], with_q = system->off[p];
  system->off[q] = cosine * with_p - sine * with_q;
  system->off[p] = sine * with_p + cosine * with_q;
  const Vector64 along_p = system->vectors[p], along_q = system->vectors[q];
  system->vectors[p] = difference(scaled(along_p, cosine), scaled(along_q, sine));
  system->vectors[q] = difference(scaled(along_q, cosine), scaled(along_p, -sine));
}

// `diagonal` is xx, yy, zz and `off` is yz, zx, xy.
FORMULA Eigensystem eigensystem_of(Vector64 diagonal, Vector64 off) {
  enum { MOST_SWEEPS = 12 }; // four or five reach the last digit
  Eigensystem system = {{diagonal.x, diagonal.y, diagonal.z},
                        {off.x, off.y, off.z},
                        {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const double negligible = DBL_EPSILON * length_of(diagonal);
  for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    if (fabs(system.off[0]) + fabs(system.off[1]) + fabs(system.off[2]) <= negligible) break;
    rotate_away(&system, 0);
    rotate_away(&system, 1);
    rotate_away(&system, 2);
  }
  return system;
}

typedef struct {
  Vector64 direction;
  double delta_phi, delta_theta, delta_alpha; // of the principal axis, used or not
} ShowerAxis;

// The axis stays the direction from the origin if the cells lie in a plane, or if the principal
// axis is max_angle (in degrees) or more away from that.
FORMULA ShowerAxis shower_axis(Vector64 centre, double n_cells, Vector64 diagonal, Vector64 off,
                               float max_angle) {
  const double flat = 1e-6; // mm^2
  const Vector64 outwards = direction_of(centre);
  ShowerAxis axis = {outwards, 0, 0, 0};
  if (n_cells < 3) return axis;
  const Eigensystem system = eigensystem_of(diagonal, off);

  Vector64 principal = outwards;
  double best_cosine = -1, its_value = 0;
  for (int k = 0; k < 3; k++) {
    const double value = system.diagonal[k], cosine = dot(system.vectors[k], outwards);
    if (!(fabs(value) >= flat)) return axis;
    if (fabs(cosine) > best_cosine || (fabs(cosine) == best_cosine && value < its_value)) {
      principal = scaled(system.vectors[k], cosine < 0 ? -1 : 1);
      best_cosine = fabs(cosine);
      its_value = value;
    }
  }
  axis.delta_phi = wrap_angle_f64(azimuth_of(outwards) - azimuth_of(principal));
  axis.delta_theta = polar_angle_of(outwards) - polar_angle_of(principal);
  axis.delta_alpha = atan2_f64(length_of(cross(principal, outwards)), best_cosine);
  if (axis.delta_alpha < (double)max_angle * (PI_F64 / 180)) axis.direction = principal;
  return axis;
}
