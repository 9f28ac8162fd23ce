// How the binned hits and the doublets are laid out for the searches that read them.
#pragma once

#include "recoflow/tracking/detector.h"
#include "recoflow/tracking/tables.h"

// Searches test several rows at once, so their columns have so many zeroed rows after the last.
enum { MATCH_PADDING = 8 };

// Bin 0 starts at phi = 0.
FORMULA int32_t phi_bin(int32_t iphi, int32_t n_bins) {
  return (int32_t)((uint32_t)(uint16_t)iphi * (uint32_t)n_bins / IPHI_TURN);
}

enum { ANGLE_PER_IPHI = 1 << 16 };

FORMULA DoubletHit doublet_hit(float r, float z, int16_t iphi, int16_t size_y) {
  const DoubletHit hit = {r, z, (uint32_t)iphi * ANGLE_PER_IPHI, (float)size_y};
  return hit;
}

// The columns `searched` and `outer_point`, of a table with n_rows. A GPU thread loads a whole row
// at once, but a CPU loads one field of eight rows. So on a CPU such a column holds all values of
// its first field, then all of its second, and so on, each with its padding.
#ifdef __CUDACC__

STEP DoubletHit load_searched(const DoubletHit *column, int32_t, int64_t row) {
  return column[row];
}

STEP void store_searched(DoubletHit *column, int32_t, int64_t row, DoubletHit hit) {
  column[row] = hit;
}

STEP RadialPoint load_outer_point(const RadialPoint *column, int32_t, int64_t row) {
  return column[row];
}

STEP void store_outer_point(RadialPoint *column, int32_t, int64_t row, RadialPoint point) {
  column[row] = point;
}

#else

#define FIELD_OF(Type, column, n_rows, field) \
  ((Type *)(column) + (field) * ((int64_t)(n_rows) + MATCH_PADDING))

STEP DoubletHit load_searched(const DoubletHit *column, int32_t n_rows, int64_t row) {
  return (DoubletHit){FIELD_OF(const float, column, n_rows, 0)[row],
                      FIELD_OF(const float, column, n_rows, 1)[row],
                      FIELD_OF(const uint32_t, column, n_rows, 2)[row],
                      FIELD_OF(const float, column, n_rows, 3)[row]};
}

STEP void store_searched(DoubletHit *column, int32_t n_rows, int64_t row, DoubletHit hit) {
  FIELD_OF(float, column, n_rows, 0)[row] = hit.r;
  FIELD_OF(float, column, n_rows, 1)[row] = hit.z;
  FIELD_OF(uint32_t, column, n_rows, 2)[row] = hit.angle;
  FIELD_OF(float, column, n_rows, 3)[row] = hit.size;
}

STEP RadialPoint load_outer_point(const RadialPoint *column, int32_t n_rows, int64_t row) {
  return (RadialPoint){FIELD_OF(const float, column, n_rows, 0)[row],
                       FIELD_OF(const float, column, n_rows, 1)[row]};
}

STEP void store_outer_point(RadialPoint *column, int32_t n_rows, int64_t row, RadialPoint point) {
  FIELD_OF(float, column, n_rows, 0)[row] = point.r;
  FIELD_OF(float, column, n_rows, 1)[row] = point.z;
}

#endif
