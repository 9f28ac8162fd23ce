// Arithmetic that stays finite, and keys that rank cells.
#pragma once

#include <float.h>

#include "recoflow/portable.h"

// Rounds to a float that is finite, however large the value.
FORMULA float finite_float(double value) {
  const double largest = (double)FLT_MAX;
  return (float)(value > largest ? largest : value < -largest ? -largest : value);
}

FORMULA double ratio_or_zero(double top, double bottom) { return bottom != 0 ? top / bottom : 0; }

// A key that sorts by a value, with ties to the higher number. It is never 0.
FORMULA uint64_t ranking_key(float value, int32_t number) {
  return (uint64_t)float_order(value) << 31 | (uint32_t)number;
}

FORMULA int32_t number_in_key(uint64_t key) { return (int32_t)(key & INT32_MAX); }

FORMULA float value_in_key(uint64_t key) {
  const uint32_t order = (uint32_t)(key >> 31);
  return bits_float(order & 0x80000000u ? order & 0x7fffffffu : ~order);
}
