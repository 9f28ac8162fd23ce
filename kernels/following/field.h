// The magnetic field at a point.
#pragma once

#include "recoflow/following.h"

// The cell of a grid of `count` points that holds `at`, in units of its step, and the share of the
// way through it. Beyond the grid it is the nearest point.
FORMULA int32_t cell_of(float at, int32_t count, float *share) {
  const float inside = min_f32(max_f32(at, 0), (float)(count - 1));
  const int32_t cell = min_i32((int32_t)inside, count - 2);
  *share = inside - (float)cell;
  return cell;
}

FORMULA FieldPoint field_between(FieldPoint a, FieldPoint b, float share) {
  const FieldPoint between = {a.br + share * (b.br - a.br), a.bz + share * (b.bz - a.bz)};
  return between;
}

// A map is interpolated bilinearly in r and z about its centre.
FORMULA Vector field_at(const Field *field, double x, double y, double z) {
  const Vector uniform = {0, 0, field->uniform};
  if (!field->map) return uniform;
  const float dx = (float)x - field->centre.x, dy = (float)y - field->centre.y;
  const float r = sqrtf(dx * dx + dy * dy), dz = (float)z - field->centre.z;
  float in_r, in_z;
  const int32_t i = cell_of((r - field->first_r) * field->r_per_cm, field->n_r, &in_r);
  const int32_t j = cell_of((dz - field->first_z) * field->z_per_cm, field->n_z, &in_z);
  const FieldPoint *low = field->map + j * field->n_r + i, *high = low + field->n_r;
  const FieldPoint b = field_between(field_between(low[0], low[1], in_r),
                                     field_between(high[0], high[1], in_r), in_z);
  const float radial = r > 0 ? b.br / r : 0;
  const Vector vector = {radial * dx, radial * dy, b.bz};
  return vector;
}
