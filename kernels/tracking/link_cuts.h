// The cuts that three hits must pass for the doublet (2, 3) to continue the doublet (1, 2).
#pragma once

#include "recoflow/tracking.h"

typedef enum { LINK_ALIGNMENT, LINK_CURVATURE, LINK_APPROACH, LINK_PASSED } LinkCut;

#define LINK_CUT_NAMES "alignment curvature closest_approach"

FORMULA RadialPoint in_rz(HitPoint point) {
  const RadialPoint projected = {point.r, point.z};
  return projected;
}

// The triangle of the hits in r-z.
typedef struct {
  float radial_span;    // g = |r1 - r3|
  float length_squared; // d^2 = g^2 + (z1 - z3)^2
  float twice_area;     // A
} Triangle;

FORMULA Triangle triangle_of(RadialPoint first, RadialPoint middle, RadialPoint last) {
  const float span = fabsf(last.r - first.r), dz = first.z - last.z;
  const Triangle triangle = {span, span * span + dz * dz,
                             fabsf(first.z * (middle.r - last.r) + middle.z * (last.r - first.r) +
                                   last.z * (first.r - middle.r))};
  return triangle;
}

// The kink, about A / d^2, may be as large as scattering makes it at a momentum of align_pt d / g.
FORMULA bool is_aligned(Triangle t, float align_pt, float theta_cut) {
  return t.twice_area * (align_pt * sqrtf(t.length_squared)) <=
         theta_cut * t.length_squared * t.radial_span;
}

// The same cut squared needs no root: A^2 <= (theta_cut / align_pt)^2 d^2 g^2. With a margin far
// above rounding, it turns away nearly all candidates and none that is_aligned() would pass.
FORMULA float alignment_bound(float align_pt, float theta_cut) {
  const float ratio = theta_cut / align_pt;
  return 1.001f * ratio * ratio;
}

FORMULA bool may_be_aligned(Triangle t, float bound) {
  return t.twice_area * t.twice_area <= bound * t.length_squared * (t.radial_span * t.radial_span);
}

// The circle through the hits has the signed curvature k, positive for positive particles, and the
// unit normal (alpha, beta) at hit 2. It passes the beam line at a distance |h / k|.
FORMULA LinkCut first_failed_link_cut(const LinkCuts *cuts, float theta_cut, float dca_cut,
                                      HitPoint first, HitPoint middle, HitPoint last) {
  if (!is_aligned(triangle_of(in_rz(first), in_rz(middle), in_rz(last)), cuts->align_pt, theta_cut))
    return LINK_ALIGNMENT;
  const float ux = first.x - middle.x, uy = first.y - middle.y, uu = ux * ux + uy * uy;
  const float vx = last.x - middle.x, vy = last.y - middle.y, vv = vx * vx + vy * vy;
  const float f = uu * vy - vv * uy, g = uu * vx - vv * ux;
  const float norm = 1.0f / sqrtf(f * f + g * g);
  const float curvature = 2 * (ux * vy - uy * vx) * norm;
  if (!((cuts->min_curvature <= curvature) & (curvature <= cuts->max_curvature)))
    return LINK_CURVATURE;
  const float x = curvature * middle.x + norm * f, y = curvature * middle.y - g * norm;
  const float h = sqrtf(x * x + y * y) - 1;
  return fabsf(h) < dca_cut * fabsf(curvature) ? LINK_PASSED : LINK_APPROACH;
}
