#include "kernels/tables/surface.h"

#include "recoflow/functions.h"

// Paths are measured across the beam, from the point nearest to it, and a positive curvature k
// turns clockwise. After a path s the chord is c = (2 / k) sin(k s / 2), and r^2 = tip^2 + (1 + k
// tip) c^2.
FORMULA double path_to_barrel(double radius, double k, double tip) {
  const double chord = sqrt((radius - tip) * (radius + tip) / (1.0 + k * tip));
  const double sine = 0.5 * fabs(k) * chord;
  if (!(sine <= 1.0)) return INFINITY_F64;
  return sine > 0.0 ? chord * asin_f64(sine) / sine : chord;
}

STEP void reach_with_track(const SurfaceArgs *args, int32_t row) {
  const Cylinder cylinder = args->cylinder;
  const double phi = args->helix[HELIX_PHI][row], slope = sinh_f64(args->helix[HELIX_ETA][row]);
  const double tip = args->helix[HELIX_TIP][row], zip = args->helix[HELIX_ZIP][row];
  const double bending =
      cylinder.b_field == 0.0 ? 0.0 : cylinder.b_field * args->helix[HELIX_CHARGE][row];
  const double k = bending == 0.0 ? 0.0 : bending / args->helix[HELIX_PT][row];

  const double barrel = path_to_barrel(cylinder.radius, k, tip);
  const double endcap = (copysign(cylinder.half_length, slope) - zip) / slope;
  const bool inside = fabs(tip) < cylinder.radius && fabs(zip) < cylinder.half_length;
  const double nearer = barrel < endcap ? barrel : endcap;
  const double path = inside && is_finite_f64(nearer + k + phi) ? nearer : NAN_F64;

  const double half_turn = 0.5 * k * path;
  const double chord = half_turn == 0.0 ? path : path * any_sin_f64(half_turn) / half_turn;
  double sine, cosine, chord_sine, chord_cosine;
  any_sincos_f64(phi, &sine, &cosine);
  any_sincos_f64(phi - half_turn, &chord_sine, &chord_cosine);
  const double x = tip * sine + chord * chord_cosine, y = chord * chord_sine - tip * cosine;
  const double z = zip + slope * path;
  args->point[POINT_X][row] = x;
  args->point[POINT_Y][row] = y;
  args->point[POINT_Z][row] = z;
  args->point[POINT_ETA][row] = asinh_f64(z / sqrt(x * x + y * y));
  args->point[POINT_PHI][row] = atan2_f64(y, x);
}
ITEM_KERNEL(reach_surface, SurfaceArgs, reach_with_track)
