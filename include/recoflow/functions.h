// More of the usual functions, made of those in maths.h and so with the same bits everywhere. They
// take any float64, have the C library's special values, and are good to 1e-12 of the result.
#pragma once

#include "recoflow/maths.h"

#define LN10_F64 2.30258509299404568402

FORMULA bool is_nan_f64(double x) { return x != x; }
FORMULA bool is_finite_f64(double x) { return fabs(x) < INFINITY_F64; }

// Payne and Hanek's reduction, for a finite x above 2^20: x = (quadrant + r) pi/2 with |r| <= 1/2.
// The bits of 2/pi that would only add whole turns are passed over. Returns r pi/2.
FORMULA double reduce_large_angle(double x, int *quadrant) {
  __extension__ typedef unsigned __int128 Wide;
  const uint64_t two_over_pi[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const uint64_t digits = (double_bits(x) & 0xfffffffffffffu) | 0x10000000000000u;
  const int start = (int)(double_bits(x) >> 52) - 1075 + 62, word = start / 64, shift = start % 64;
  uint64_t window[3];
  for (int i = 0; i < 3; i++)
    window[i] = two_over_pi[word + i] << shift | two_over_pi[word + i + 1] >> 1 >> (63 - shift);
  const Wide turns = ((Wide)(digits * window[0]) << 64) + (Wide)digits * window[1] +
                     ((Wide)digits * window[2] >> 64);
  *quadrant = (int)(((uint64_t)(turns >> 125) + 1) / 2);
  const double high = (double)(int64_t)(uint64_t)(turns >> 62),
               low = (double)(uint64_t)(turns << 2);
  return (high + low * 0x1p-64) * 0x1p-64 * (PI_F64 / 2);
}

FORMULA void any_sincos_f64(double x, double *sine, double *cosine) {
  const bool large = fabs(x) > 0x1p20 && is_finite_f64(x);
  int quadrant = 0;
  double sin_r, cos_r;
  sincos_f64(large ? reduce_large_angle(fabs(x), &quadrant) : fabs(x), &sin_r, &cos_r);
  const double first = quadrant & 1 ? cos_r : sin_r, second = quadrant & 1 ? sin_r : cos_r;
  *sine = (quadrant & 2 ? -first : first) * copysign(1.0, x);
  *cosine = (quadrant + 1) & 2 ? -second : second;
}

FORMULA double any_sin_f64(double x) {
  double sine, cosine;
  any_sincos_f64(x, &sine, &cosine);
  return sine;
}

FORMULA double any_cos_f64(double x) {
  double sine, cosine;
  any_sincos_f64(x, &sine, &cosine);
  return cosine;
}

FORMULA double tan_f64(double x) {
  double sine, cosine;
  any_sincos_f64(x, &sine, &cosine);
  return sine / cosine;
}

FORMULA double asin_f64(double x) { return atan2_f64(x, sqrt((1.0 - x) * (1.0 + x))); }
FORMULA double acos_f64(double x) { return atan2_f64(sqrt((1.0 - x) * (1.0 + x)), x); }

// Just above where exp overflows, half of it does not.
FORMULA double any_sinh_f64(double x) {
  return fabs(x) > 709.0 ? sinh_f64(x - copysign(1.0, x)) * exp_f64(1.0) : sinh_f64(x);
}

FORMULA double any_cosh_f64(double x) {
  return fabs(x) > 709.0 ? cosh_f64(fabs(x) - 1.0) * exp_f64(1.0) : cosh_f64(x);
}

FORMULA double tanh_f64(double x) {
  return fabs(x) > 20.0 ? copysign(1.0, x) : sinh_f64(x) / cosh_f64(x);
}

// What rounding takes from 1 + x is added back.
FORMULA double log1p_f64(double x) {
  const double sum = 1.0 + x;
  return log_f64(sum) + (sum > 0.0 && sum < 0x1p53 ? (x - (sum - 1.0)) / sum : 0.0);
}

FORMULA double acosh_f64(double x) {
  if (x > 0x1p27) return log_f64(x) + LN2_F64;
  return x < 1.0 ? NAN_F64 : log1p_f64(x - 1.0 + sqrt((x - 1.0) * (x + 1.0)));
}

FORMULA double atanh_f64(double x) {
  return copysign(0.5 * log1p_f64(2.0 * fabs(x) / (1.0 - fabs(x))), x);
}

FORMULA double hypot_f64(double x, double y) {
  if (fabs(x) == INFINITY_F64 || fabs(y) == INFINITY_F64) return INFINITY_F64;
  const double size = fabs(x) + fabs(y);
  const double scale = size > 0x1p500 ? 0x1p-600 : size < 0x1p-500 ? 0x1p600 : 1.0;
  x *= scale;
  y *= scale;
  return sqrt(x * x + y * y) / scale;
}

// By squaring, so that a result that float64 can hold, such as 10^3, is exact.
FORMULA double whole_power_f64(double x, int32_t n) {
  double power = 1.0;
  for (int32_t left = n < 0 ? -n : n; left; left /= 2, x *= x)
    if (left & 1) power *= x;
  return n < 0 ? 1.0 / power : power;
}

FORMULA double pow_f64(double x, double y) {
  const bool whole = floor(y) == y, odd = whole && floor(0.5 * y) != 0.5 * y;
  if (x == 1.0 || y == 0.0 || (x == -1.0 && !is_finite_f64(y) && whole)) return 1.0;
  if (y == 0.5 && x > 0.0) return sqrt(x);
  if (whole && fabs(y) <= 1024.0) {
    const double power = whole_power_f64(x, (int32_t)y);
    if (fabs(power) > 0x1p-1000 && fabs(power) < 0x1p1000) return power;
  }
  if (x < 0.0 && is_finite_f64(x) && !whole) return NAN_F64;
  const double size = exp_f64(y * log_f64(fabs(x)));
  return odd ? copysign(size, x) : size;
}

// A whole power of the base gives a whole number.
FORMULA double log_in_base(double x, double base, double log_of_base) {
  const double result = log_f64(x) / log_of_base, n = rint(result);
  return fabs(result - n) < 1e-12 && whole_power_f64(base, (int32_t)n) == x ? n : result;
}

FORMULA double log2_f64(double x) { return log_in_base(x, 2.0, LN2_F64); }
FORMULA double log10_f64(double x) { return log_in_base(x, 10.0, LN10_F64); }

// It has the sign of y, as in Python. fmod is exact.
FORMULA double modulo_f64(double x, double y) {
  const double rest = fmod(x, y);
  if (rest == 0.0) return copysign(0.0, y);
  return (rest < 0.0) != (y < 0.0) ? rest + y : rest;
}
