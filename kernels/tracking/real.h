// `Real` is a double, or with AVX2 several that are computed side by side, so that one text of the
// fit serves every back end. Arithmetic works as written; functions and conditions go through here.
#pragma once

#include "recoflow/maths.h"

#ifdef AVX2_VARIANT
enum { LANES = 4 };
typedef double Real __attribute__((vector_size(LANES * sizeof(double))));
#define LANE(real, lane) (real)[lane]
#define FOR_LANES(lane) for (int lane = 0; lane < LANES; lane++)
typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));
// Widens a float expression that depends on `lane`, without a detour through memory.
#define GATHER(real, lane, expression) \
  do { \
    Floats floats = {0}; \
    UNROLL FOR_LANES (lane) floats[lane] = (expression); \
    (real) = __builtin_convertvector(floats, Real); \
  } while (0)
// Through arrays and in a loop, because that is what the compiler turns into vector instructions.
#define RETURN_EACH(a, b, expression) \
  double a##s[LANES], b##s[LANES], results[LANES]; \
  memcpy(a##s, &a, sizeof a); \
  memcpy(b##s, &b, sizeof b); \
  NO_UNROLL FOR_LANES (lane) { \
    const double x = a##s[lane], y __attribute__((unused)) = b##s[lane]; \
    results[lane] = (expression); \
  } \
  memcpy(&a, results, sizeof a); \
  return a
#else
enum { LANES = 1 };
typedef double Real;
#define LANE(real, lane) (real)
#define FOR_LANES(lane) for (int lane = 0; lane < LANES; lane++)
#define GATHER(real, lane, expression) \
  FOR_LANES (lane) (real) = (double)(expression)
#define RETURN_EACH(a, b, expression) \
  const double x = a, y = b; \
  (void)y; \
  return expression
#endif

FORMULA Real real_of(double value) {
  Real real = {0};
  FOR_LANES (lane) LANE(real, lane) = value;
  return real;
}

FORMULA Real real_atan2(Real a, Real b) { RETURN_EACH(a, b, atan2_f64(x, y)); }
FORMULA Real real_min(Real a, Real b) { RETURN_EACH(a, b, y < x ? y : x); } // NaN if a is
FORMULA Real real_max(Real a, Real b) { RETURN_EACH(a, b, y > x ? y : x); } // NaN if a is
FORMULA Real real_above(Real a, Real b) { RETURN_EACH(a, b, x > y ? 1.0 : 0.0); }

#define REAL_FUNCTION(name, expression) \
  FORMULA Real name(Real a) { \
    const Real b = a; \
    RETURN_EACH(a, b, expression); \
  }

REAL_FUNCTION(real_sqrt, sqrt(x))
REAL_FUNCTION(real_abs, fabs(x))
REAL_FUNCTION(real_log, log_f64(x))
