// The shape of a thin coil's field, for the tracker and for its simulator.
#pragma once

#include <math.h>

typedef struct {
  float br, bz;
} CoilField;

// On the axis, Bz is proportional to b, the sum of w / sqrt(R^2 + w^2) over the distances
// w = L/2 +- z. Off it, Bz = b - r^2 b''/4 and Br = -r b'/2.
static inline CoilField coil_shape(float length, float radius, float r, float z) {
  const float square = radius * radius;
  CoilField b = {0, 0};
  for (int side = -1; side <= 1; side += 2) {
    const float w = length / 2 + (float)side * z, d = square + w * w;
    const float slope = square / (d * sqrtf(d));
    b.br -= 0.5f * r * (float)side * slope;
    b.bz += w / sqrtf(d) + 0.75f * r * r * w * slope / d;
  }
  return b;
}
