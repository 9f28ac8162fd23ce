// Adds a value to a metric (recoflow/module.h). Sums of integers do not depend on their order.
#pragma once

#include "recoflow/portable.h"

// `tallies` has three sums for each metric: of ones, of the values and of their squares.
STEP void add_to_tally(int64_t *tallies, int32_t metric, int64_t value) {
  int64_t *sums = tallies + 3 * (int64_t)metric;
  atomic_add_i64(&sums[0], 1);
  if (value == 0) return;
  atomic_add_i64(&sums[1], value);
  atomic_add_i64(&sums[2], value * value);
}

// An `exact` metric's sums are fixed-point numbers that span all of float64, as in Kulisch's
// accumulator. Digit d counts units of 2^(DIGIT_BITS d + LOWEST_POWER), and is the sum or the sum
// of squares of the metric d + 1 after it. Nothing is carried: 64 bits have room for 2^39 terms.
enum { DIGIT_BITS = 24, LOWEST_POWER = -1074, N_DIGITS = 89 };

// For a finite value.
STEP void add_to_digits(int64_t *digits, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  const int exponent = (int)(bits >> 52 & 0x7ff), place = exponent ? exponent - 1 : 0;
  uint64_t rest = (bits & 0xfffffffffffffu) | (uint64_t)(exponent != 0) << 52;
  for (int digit = place / DIGIT_BITS, shift = place % DIGIT_BITS; rest; digit++, shift = 0) {
    const int64_t part = (int64_t)(rest << shift & ((1u << DIGIT_BITS) - 1));
    if (part) atomic_add_i64(&digits[digit], bits >> 63 ? -part : part);
    rest >>= DIGIT_BITS - shift;
  }
}
