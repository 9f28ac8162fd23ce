// The cuts that three hits must pass for the doublet (2, 3) to continue the doublet (1, 2).
#pragma once

#include "recoflow/maths.h"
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

// A helix is straight in z against its arc length s, and bends against r by as much as dr/ds
// changes. That is the cosine of its angle to the radius, whose sine is at most k r3 / 2 + dca /
// r1. This is may_be_aligned() with room for such a bend, and is part of the cut on arcs.
FORMULA bool may_be_aligned_on_arc(const LinkCuts *cuts, float bound, float dca_cut,
                                   RadialPoint first, RadialPoint middle, RadialPoint last) {
  const float sine = 0.5f * cuts->max_curvature * last.r + dca_cut / first.r,
              bend = min_f32(sine * sine, 2);
  const float area = max_f32(fabsf((middle.z - first.z) * (last.r - middle.r)),
                             fabsf((last.z - middle.z) * (middle.r - first.r)));
  Triangle t = triangle_of(first, middle, last);
  t.twice_area = max_f32(t.twice_area - bend * area, 0);
  return may_be_aligned(t, bound * (1 + bend) * (1 + bend));
}

FORMULA float arc_over(float chord, float curvature) {
  const float sine = min_f32(max_f32(0.5f * chord * fabsf(curvature), 1e-6f), 1);
  return chord * atan2_f32(sine, sqrtf(1 - sine * sine)) / sine;
}

// The circle through the hits has the signed curvature k, positive if it turns clockwise, and the
// unit normal n = norm (f, -g) at hit 2. It passes the beam line at a distance |h / k|, where
// h = |k p + n| - 1. `on_arc` is cuts->arc_length, as a constant that the compiler sees.
FORMULA LinkCut first_failed_link_cut(const LinkCuts *cuts, bool on_arc, float theta_cut,
                                      float dca_cut, HitPoint first, HitPoint middle,
                                      HitPoint last) {
  if (!on_arc &&
      !is_aligned(triangle_of(in_rz(first), in_rz(middle), in_rz(last)), cuts->align_pt, theta_cut))
    return LINK_ALIGNMENT;
  const float ux = first.x - middle.x, uy = first.y - middle.y, uu = ux * ux + uy * uy;
  const float vx = last.x - middle.x, vy = last.y - middle.y, vv = vx * vx + vy * vy;
  const float f = uu * vy - vv * uy, g = uu * vx - vv * ux;
  const float norm = 1.0f / sqrtf(f * f + g * g);
  const float curvature = 2 * (ux * vy - uy * vx) * norm;
  if (on_arc) {
    const RadialPoint before = {-arc_over(sqrtf(uu), curvature), first.z - middle.z}, at = {0, 0};
    const RadialPoint after = {arc_over(sqrtf(vv), curvature), last.z - middle.z};
    const bool roughly = may_be_aligned_on_arc(cuts, alignment_bound(cuts->align_pt, theta_cut),
                                               dca_cut, in_rz(first), in_rz(middle), in_rz(last));
    if (!(roughly & is_aligned(triangle_of(before, at, after), cuts->align_pt, theta_cut)))
      return LINK_ALIGNMENT;
  }
  if (!((cuts->min_curvature <= curvature) & (curvature <= cuts->max_curvature)))
    return LINK_CURVATURE;
  const float x = curvature * middle.x + norm * f, y = curvature * middle.y - g * norm;
  const float root = sqrtf(x * x + y * y), limit = dca_cut * fabsf(curvature);
  // On a nearly straight track, root - 1 is mostly rounding. (root^2 - 1) / k has no such
  // difference.
  const bool straight = cuts->stable_approach & (limit < 0x1p-16f);
  const float twice_distance =
      curvature * middle.r * middle.r + 2 * norm * (f * middle.x - g * middle.y);
  const bool near =
      straight ? fabsf(twice_distance) < dca_cut * (root + 1) : fabsf(root - 1) < limit;
  return near ? LINK_PASSED : LINK_APPROACH;
}
