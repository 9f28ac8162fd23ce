// A doublet as part of a helix from the beam line.
#pragma once

#include "recoflow/maths.h"

// The circle through the beam line and both hits. An arc of it is D times the angle under which the
// beam line sees it: `before` up to the inner hit, and dphi from there to the outer.
typedef struct {
  float before, dphi, sine;
  float chord_squared; // (D sine)^2
} Arcs;

// The series hold up to a quarter turn, beyond which no track leads outwards.
FORMULA Arcs arcs_of(float r_inner, float r_outer, float angle) {
  const float dphi = max_f32(angle, 1e-7f);
  const float q = dphi * dphi, dr = r_outer - r_inner;
  const float sine =
      dphi * (1 - q * (1.0f / 6 - q * (1.0f / 120 - q * (1.0f / 5040 - q * (1.0f / 362880)))));
  const float versine = q * (0.5f - q * (1.0f / 24 - q * (1.0f / 720 - q * (1.0f / 40320))));
  const Arcs arcs = {atan2_f32(r_inner * sine, dr + r_inner * versine), dphi, sine,
                     dr * dr + 2 * r_inner * r_outer * versine};
  return arcs;
}

// z0 dphi. A helix is straight in z against its arc length.
FORMULA float scaled_z0(Arcs arcs, float z_inner, float z_outer) {
  return z_inner * arcs.dphi - (z_outer - z_inner) * arcs.before;
}
