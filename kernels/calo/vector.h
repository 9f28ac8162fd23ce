// Points and directions in space.
#pragma once

#include "kernels/calo/readout.h"
#include "recoflow/maths.h"

typedef struct {
  double x, y, z;
} Vector;

FORMULA Vector vector_of(double x, double y, double z) {
  const Vector vector = {x, y, z};
  return vector;
}

FORMULA Vector position_of(CaloCell cell) {
  return vector_of((double)cell.x, (double)cell.y, (double)cell.z);
}

FORMULA Vector minus(Vector a, Vector b) { return vector_of(a.x - b.x, a.y - b.y, a.z - b.z); }

FORMULA Vector scaled(Vector a, double factor) {
  return vector_of(a.x * factor, a.y * factor, a.z * factor);
}

// The mean from sums of weighted components; the origin if there is no weight.
FORMULA Vector mean_vector(double x, double y, double z, double weight) {
  return vector_of(ratio_or_zero(x, weight), ratio_or_zero(y, weight), ratio_or_zero(z, weight));
}

FORMULA double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

FORMULA Vector cross(Vector a, Vector b) {
  return vector_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FORMULA double square(double value) { return value * value; }
FORMULA double length_squared(Vector a) { return dot(a, a); }
FORMULA double length_of(Vector a) { return sqrt(dot(a, a)); }
FORMULA double radius_of(Vector a) { return sqrt(a.x * a.x + a.y * a.y); }

// The origin has no direction: it gives 0.
FORMULA Vector direction_of(Vector a) { return scaled(a, ratio_or_zero(1, length_of(a))); }

FORMULA double azimuth_of(Vector a) { return atan2_f64(a.y, a.x); }
FORMULA double polar_angle_of(Vector a) { return atan2_f64(radius_of(a), a.z); }

// The copy of an azimuth that is closest to another, so that means do not see the seam at +-pi.
FORMULA double azimuth_near(float phi, float reference) {
  return (double)reference + wrap_angle_f64((double)phi - (double)reference);
}
