// The two columns that searches read. A GPU thread loads a whole row at once, but a CPU loads one
// field of eight rows. So on a CPU such a column holds all values of its first field, then all of
// its second, and so on, each with its padding.
#pragma once

#include "kernels/tracking/matches.h"
#include "kernels/tracking/tables.h"

#ifdef __CUDACC__

STEP DoubletHit searched_hit(const BinnedHits *binned, int64_t row) {
  return binned->searched[row];
}

STEP void set_searched_hit(const BinnedHits *binned, int64_t row, DoubletHit hit) {
  binned->searched[row] = hit;
}

STEP RadialPoint outer_point(const Doublets *doublets, int64_t row) {
  return doublets->outer_point[row];
}

STEP void set_outer_point(const Doublets *doublets, int64_t row, RadialPoint point) {
  doublets->outer_point[row] = point;
}

#else

#define FIELD_AT(Type, table, column, field, row) \
  ((Type *)(table)->column + (field) * ((int64_t)(table)->rows.count + MATCH_PADDING))[row]

STEP DoubletHit searched_hit(const BinnedHits *binned, int64_t row) {
  return (DoubletHit){
      FIELD_AT(float, binned, searched, 0, row), FIELD_AT(float, binned, searched, 1, row),
      FIELD_AT(uint32_t, binned, searched, 2, row), FIELD_AT(float, binned, searched, 3, row)};
}

STEP void set_searched_hit(const BinnedHits *binned, int64_t row, DoubletHit hit) {
  FIELD_AT(float, binned, searched, 0, row) = hit.r;
  FIELD_AT(float, binned, searched, 1, row) = hit.z;
  FIELD_AT(uint32_t, binned, searched, 2, row) = hit.angle;
  FIELD_AT(float, binned, searched, 3, row) = hit.size;
}

STEP RadialPoint outer_point(const Doublets *doublets, int64_t row) {
  return (RadialPoint){FIELD_AT(float, doublets, outer_point, 0, row),
                       FIELD_AT(float, doublets, outer_point, 1, row)};
}

STEP void set_outer_point(const Doublets *doublets, int64_t row, RadialPoint point) {
  FIELD_AT(float, doublets, outer_point, 0, row) = point.r;
  FIELD_AT(float, doublets, outer_point, 1, row) = point.z;
}

#endif
