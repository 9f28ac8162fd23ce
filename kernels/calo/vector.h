// Points and directions in space, in float64.
#pragma once

#include "kernels/calo/numbers.h"
#include "recoflow/calo.h"
#include "recoflow/maths.h"

typedef struct {
  double x, y, z;
} Vector64;

FORMULA Vector64 vector64_of(double x, double y, double z) {
  const Vector64 vector = {x, y, z};
  return vector;
}

FORMULA Vector64 position_of(CaloCell cell) {
  return vector64_of((double)cell.x, (double)cell.y, (double)cell.z);
}

FORMULA Vector64 difference(Vector64 a, Vector64 b) {
  return vector64_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

FORMULA Vector64 scaled(Vector64 a, double factor) {
  return vector64_of(a.x * factor, a.y * factor, a.z * factor);
}

// The mean from sums of weighted components; the origin if there is no weight.
FORMULA Vector64 mean_vector(double x, double y, double z, double weight) {
  return vector64_of(ratio_or_zero(x, weight), ratio_or_zero(y, weight), ratio_or_zero(z, weight));
}

FORMULA double dot(Vector64 a, Vector64 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

FORMULA Vector64 cross(Vector64 a, Vector64 b) {
  return vector64_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FORMULA double square(double value) { return value * value; }
FORMULA double length_squared(Vector64 a) { return dot(a, a); }
FORMULA double length_of(Vector64 a) { return sqrt(dot(a, a)); }
FORMULA double radius_of(Vector64 a) { return sqrt(a.x * a.x + a.y * a.y); }

// The origin has no direction: it gives 0.
FORMULA Vector64 direction_of(Vector64 a) { return scaled(a, ratio_or_zero(1, length_of(a))); }

FORMULA double azimuth_of(Vector64 a) { return atan2_f64(a.y, a.x); }
FORMULA double polar_angle_of(Vector64 a) { return atan2_f64(radius_of(a), a.z); }

// The copy of an azimuth that is closest to another, so that means do not see the seam at +-pi.
FORMULA double azimuth_near(float phi, float reference) {
  return (double)reference + wrap_angle_f64((double)phi - (double)reference);
}
