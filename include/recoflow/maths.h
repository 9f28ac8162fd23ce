// Elementary functions with the same bits on every back end and machine, which those of the C and
// CUDA libraries do not have. They use only operations that IEEE 754 defines exactly, and select
// rather than branch, so that loops over them vectorise. Each is within 3 units in the last place
// of the true value. The polynomials are Chebyshev fits on the stated interval.
#pragma once

#include "recoflow/portable.h"

#define PI_F64 3.14159265358979323846
#define PI_F32 3.14159265358979323846f
#define LN2_F64 0.69314718055994530942
#define LN2_F32 0.69314718055994530942f
#define INFINITY_F64 ((double)INFINITY)
#define NAN_F64 ((double)NAN)

// Adding one of these rounds to an integer, and leaves that integer in the low bits of the sum.
#define ROUNDER_F32 0x1.8p23f
#define ROUNDER_F64 0x1.8p52

// ln 2 in two parts, the first so short that its product with any exponent is exact.
#define LN2_HIGH_F32 0x1.62ep-1f
#define LN2_LOW_F32 3.1946184945309417e-5f
#define LN2_HIGH_F64 0x1.62e42feep-1
#define LN2_LOW_F64 1.9082149292705878e-10

FORMULA uint64_t double_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

FORMULA double bits_double(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// e^x = 2^n e^r with |r| <= ln(2)/2. 2^n is applied in two halves, so that the result overflows
// and underflows as it should.
FORMULA float exp_f32(float x) {
  x = x < -104.0f ? -104.0f : x;
  x = x > 89.0f ? 89.0f : x;
  const float rounded = x * (1.0f / LN2_F32) + ROUNDER_F32, n = rounded - ROUNDER_F32;
  const float r = (x - n * LN2_HIGH_F32) - n * LN2_LOW_F32, r2 = r * r;
  const float series =
      (0.5f + r * 0.166665767f) + r2 * ((0.0416665542f + r * 0.00836323288f) + r2 * 0.00139262508f);
  const uint32_t exponents = float_bits(rounded) - float_bits(ROUNDER_F32) + 2 * 127;
  const uint32_t half = exponents / 2;
  return (1.0f + (r + r2 * series)) * bits_float(half << 23) * bits_float((exponents - half) << 23);
}

FORMULA double exp_f64(double x) {
  x = x < -746.0 ? -746.0 : x;
  x = x > 710.0 ? 710.0 : x;
  const double rounded = x * (1.0 / LN2_F64) + ROUNDER_F64, n = rounded - ROUNDER_F64;
  const double r = (x - n * LN2_HIGH_F64) - n * LN2_LOW_F64, r2 = r * r;
  double series = 2.7620201591031549e-7 + r * 2.5100472505694996e-8;
  series = (2.4801521057868205e-5 + r * 2.7557268276905696e-6) + r2 * series;
  series = (0.0013888888917367081 + r * 0.00019841269863171556) + r2 * series;
  series = (0.041666666666623821 + r * 0.0083333333333300382) + r2 * series;
  series = (0.5000000000000001 + r * 0.16666666666666667) + r2 * series;
  const uint64_t exponents = double_bits(rounded) - double_bits(ROUNDER_F64) + 2046;
  const uint64_t half = exponents / 2;
  return (1.0 + (r + r2 * series)) * bits_double(half << 52) *
         bits_double((exponents - half) << 52);
}

// ln x = n ln 2 + ln(1 + f) with 1 + f between sqrt(1/2) and sqrt(2), and ln(1 + f) = 2 atanh(s)
// with s = f / (2 + f).
FORMULA float log_f32(float x) {
  const uint32_t root_half = 0x3f3504f3u, one = 0x3f800000u;
  const bool subnormal = x < 0x1p-126f;
  const uint32_t bits = float_bits(subnormal ? x * 0x1p23f : x) + (one - root_half);
  const float n = (float)(int32_t)(bits >> 23) - (subnormal ? 150.0f : 127.0f);
  const float f = bits_float((bits & 0x7fffffu) + root_half) - 1.0f;
  const float s = f / (2.0f + f), z = s * s;
  const float series = z * (0.66666685f + z * (0.399887806f + z * 0.295799494f));
  const float result = n * LN2_HIGH_F32 + (f - (s * (f - series) - n * LN2_LOW_F32));
  const float not_positive = x == 0.0f ? -INFINITY : NAN;
  return x > 0.0f ? (x < INFINITY ? result : x) : not_positive;
}

FORMULA double log_f64(double x) {
  const uint64_t root_half = 0x3fe6a09e667f3bcdu, one = 0x3ff0000000000000u;
  const bool subnormal = x < 0x1p-1022;
  const uint64_t bits = double_bits(subnormal ? x * 0x1p52 : x) + (one - root_half);
  const double exponent = bits_double(double_bits(ROUNDER_F64) + (bits >> 52)) - ROUNDER_F64;
  const double n = exponent - (subnormal ? 1075.0 : 1023.0);
  const double f = bits_double((bits & 0xfffffffffffffu) + root_half) - 1.0;
  const double s = f / (2.0 + f), z = s * s, z2 = z * z;
  double series = (0.18182889125261722 + z * 0.15331721600556041) + z2 * 0.14616449685043406;
  series = (0.28571428625975485 + z * 0.2222221113479508) + z2 * series;
  series = (0.66666666666666697 + z * 0.39999999999899504) + z2 * series;
  const double result = n * LN2_HIGH_F64 + (f - (s * (f - z * series) - n * LN2_LOW_F64));
  const double not_positive = x == 0.0 ? -INFINITY_F64 : NAN_F64;
  return x > 0.0 ? (x < INFINITY_F64 ? result : x) : not_positive;
}

// The angle is folded into the first octant, and there measured from 0 or from pi/4, whichever is
// nearer, so that one division gives a tangent t with |t| <= tan(pi/8).
FORMULA float atan2_f32(float y, float x) {
  const bool steep = fabsf(y) > fabsf(x);
  float low = steep ? fabsf(x) : fabsf(y), high = steep ? fabsf(y) : fabsf(x);
  const float scale = high > 1.0f ? 0.5f : 0x1p24f; // away from overflow and from subnormals
  low *= scale;
  high *= scale;
  const bool diagonal = (low >= 0.414213562f * high) & (low > 0.0f);
  const float ratio = (diagonal ? low - high : low) / (diagonal ? low + high : high);
  const float t = low == high ? 0.0f : ratio, z = t * t;
  float series = (-0.142639556f + z * 0.107437315f) - z * z * 0.0645192821f;
  series = (-0.333333318f + z * 0.199995405f) + z * z * series;
  float angle = (diagonal ? PI_F32 / 4 : 0.0f) + (t + t * z * series);
  angle = steep ? PI_F32 / 2 - angle : angle;
  return copysignf(copysignf(1.0f, x) < 0.0f ? PI_F32 - angle : angle, y);
}

FORMULA double atan2_f64(double y, double x) {
  const bool steep = fabs(y) > fabs(x);
  double low = steep ? fabs(x) : fabs(y), high = steep ? fabs(y) : fabs(x);
  const double scale = high > 1.0 ? 0.5 : 0x1p53;
  low *= scale;
  high *= scale;
  const bool diagonal = (low >= 0.41421356237309505 * high) & (low > 0.0);
  const double ratio = (diagonal ? low - high : low) / (diagonal ? low + high : high);
  const double t = low == high ? 0.0 : ratio, z = t * t, z2 = z * z;
  double series = (-0.050854497379402599 + z * 0.039231658295587191) - z2 * 0.019176887119062259;
  series = (-0.06664511447381948 + z * 0.058581489128022099) + z2 * series;
  series = (-0.090909045781239019 + z * 0.076921831908260866) + z2 * series;
  series = (-0.14285714284666543 + z * 0.11111111015256362) + z2 * series;
  series = (-0.3333333333333333 + z * 0.19999999999995521) + z2 * series;
  double angle = (diagonal ? PI_F64 / 4 : 0.0) + (t + t * z * series);
  angle = steep ? PI_F64 / 2 - angle : angle;
  return copysign(copysign(1.0, x) < 0.0 ? PI_F64 - angle : angle, y);
}

// x = n pi/2 + r with |r| <= pi/4. Accurate for |x| up to a million.
FORMULA void sincos_f64(double x, double *sine, double *cosine) {
  const double rounded = x * (2.0 / PI_F64) + ROUNDER_F64, n = rounded - ROUNDER_F64;
  const double r = ((x - n * 0x1.921fb544p0) - n * 0x1.0b4611a6p-34) - n * 2.0222662487959507e-21;
  const double z = r * r, z2 = z * z;
  double odd = -2.5051131845003624e-8 + z * 1.5918129294866609e-10;
  odd = (-0.00019841269836758574 + z * 2.755731610255244e-6) + z2 * odd;
  odd = (-0.16666666666666665 + z * 0.0083333333333309485) + z2 * odd;
  double even = 2.0876146268403198e-9 - z * 1.1382632425521718e-11;
  even = (2.4801587298765688e-5 - z * 2.7557317271729793e-7) + z2 * even;
  even = (0.041666666666666665 - z * 0.0013888888888887397) + z2 * even;
  const double sin_r = r + r * z * odd, cos_r = 1.0 - (0.5 * z - z2 * even);
  const uint64_t quadrant = double_bits(rounded);
  const double first = quadrant & 1 ? cos_r : sin_r, second = quadrant & 1 ? sin_r : cos_r;
  *sine = quadrant & 2 ? -first : first;
  *cosine = (quadrant + 1) & 2 ? -second : second;
}

FORMULA double sin_f64(double x) {
  double sine, cosine;
  sincos_f64(x, &sine, &cosine);
  return sine;
}

FORMULA double cos_f64(double x) {
  double sine, cosine;
  sincos_f64(x, &sine, &cosine);
  return cosine;
}

// asinh x = ln(1 + u) with u = |x| + x^2 / (1 + sqrt(1 + x^2)). What rounding takes from 1 + u is
// added back, for the sake of small x. For large x it is ln |x| + ln 2.
FORMULA float asinh_f32(float x) {
  const bool large = fabsf(x) > 0x1p12f;
  const float u = fabsf(x) + x * x / (1.0f + sqrtf(1.0f + x * x)), sum = 1.0f + u;
  const float rest = large ? LN2_F32 : (u - (sum - 1.0f)) / sum;
  return copysignf(log_f32(large ? fabsf(x) : sum) + rest, x);
}

FORMULA double asinh_f64(double x) {
  const bool large = fabs(x) > 0x1p27;
  const double u = fabs(x) + x * x / (1.0 + sqrt(1.0 + x * x)), sum = 1.0 + u;
  const double rest = large ? LN2_F64 : (u - (sum - 1.0)) / sum;
  return copysign(log_f64(large ? fabs(x) : sum) + rest, x);
}

// sinh and cosh overflow where exp does. Below 1 the difference of exponentials would cancel.
FORMULA double sinh_f64(double x) {
  const double z = x * x, z2 = z * z, growing = exp_f64(fabs(x));
  double series = (2.5052117695907824e-8 + z * 1.6057679623801638e-10) + z2 * 7.746178593018828e-13;
  series = (0.00019841269841324198 + z * 2.7557319191381817e-6) + z2 * series;
  series = (0.16666666666666667 + z * 0.0083333333333332994) + z2 * series;
  return z < 1.0 ? x + x * z * series : copysign(0.5 * growing - 0.5 / growing, x);
}

FORMULA double cosh_f64(double x) {
  const double growing = exp_f64(fabs(x));
  return 0.5 * growing + 0.5 / growing;
}

// The same direction between -pi and pi, for an angle of up to a few turns. One that is already
// there keeps its bits.
FORMULA float wrap_angle_f32(float angle) {
  const float turns = (angle * (0.5f / PI_F32) + ROUNDER_F32) - ROUNDER_F32;
  const float near = fabsf(angle) <= PI_F32 ? angle : angle - turns * (2 * PI_F32);
  return fabsf(near) > PI_F32 ? near - copysignf(2 * PI_F32, near) : near;
}

FORMULA double wrap_angle_f64(double angle) {
  const double turns = (angle * (0.5 / PI_F64) + ROUNDER_F64) - ROUNDER_F64;
  const double near = fabs(angle) <= PI_F64 ? angle : angle - turns * (2 * PI_F64);
  return fabs(near) > PI_F64 ? near - copysign(2 * PI_F64, near) : near;
}

// A point or a direction in space.
typedef struct {
  float x, y, z;
} Vector;

FORMULA float dot_product(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FORMULA float vector_length(Vector v) { return sqrtf(dot_product(v, v)); }
