// A `Pack` is a double, or with AVX2 four from consecutive slots. Arithmetic works as written, and
// comparisons give a `Mask`, which & and | combine.
#pragma once

#include "recoflow/maths.h"

#ifdef AVX2_VARIANT

#include <immintrin.h>

enum { PACK_SIZE = 4 };
typedef __m256d Pack;
typedef __m256i Mask;

FORMULA Pack pack_of(double value) { return _mm256_set1_pd(value); }
FORMULA Pack pack_at(const double *values) { return _mm256_loadu_pd(values); }
FORMULA double pack_item(Pack pack, int item) { return pack[item]; }
FORMULA Pack pack_abs(Pack a) { return _mm256_andnot_pd(pack_of(-0.0), a); }
FORMULA Pack pack_min(Pack a, Pack b) { return _mm256_min_pd(a, b); }
FORMULA Pack pack_choose(Mask mask, Pack a, Pack b) { return _mm256_blendv_pd(b, a, (Pack)mask); }
FORMULA uint32_t mask_bits(Mask mask) { return (uint32_t)_mm256_movemask_pd((Pack)mask); }

#else

enum { PACK_SIZE = 1 };
typedef double Pack;
typedef bool Mask;

FORMULA Pack pack_of(double value) { return value; }
FORMULA Pack pack_at(const double *values) { return *values; }
FORMULA double pack_item(Pack pack, int item) { return (void)item, pack; }
FORMULA Pack pack_abs(Pack a) { return fabs(a); }
FORMULA Pack pack_min(Pack a, Pack b) { return a < b ? a : b; }
FORMULA Pack pack_choose(Mask mask, Pack a, Pack b) { return mask ? a : b; }
FORMULA uint32_t mask_bits(Mask mask) { return mask; }

#endif

// For a warp. The last pack may reach beyond the end.
#define FOR_PACKS(i, begin, end) \
  NO_UNROLL for (int32_t i = (begin) + warp_lane(), i##_end = (end); (i) < i##_end; \
                 (i) += WARP_WIDTH * PACK_SIZE)
