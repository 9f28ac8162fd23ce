// Tests a run of up to 32 candidates and gives the outcome as bits, eight at a time with AVX2:
//
//   uint32_t matches;
//   FIND_MATCHES(matches, k, count, z[k] < limit);   // bit k is set where the condition holds
//
// The condition must be free of branches, and its arrays need MATCH_PADDING rows after their last.
#pragma once

#include "kernels/portable.h"

enum { MATCH_RUN = 32, MATCH_PADDING = 8 };

#ifdef AVX2_VARIANT

#include <immintrin.h>

#define FIND_MATCHES(matches, k, count, condition) \
  do { \
    (matches) = 0; \
    int32_t base = 0; \
    do { \
      ALIGNED(32) int32_t lanes[MATCH_PADDING]; \
      _Pragma("GCC unroll 1") for (int32_t lane = 0; lane < MATCH_PADDING; lane++) { \
        const int32_t k = base + lane; \
        lanes[lane] = (condition) ? -1 : 0; \
      } \
      const __m256 signs = _mm256_castsi256_ps(_mm256_load_si256((const __m256i *)lanes)); \
      (matches) |= (uint32_t)_mm256_movemask_ps(signs) << base; \
    } while ((base += MATCH_PADDING) < (count)); \
    (matches) &= UINT32_MAX >> (MATCH_RUN - (count)); \
  } while (0)

#else

#define FIND_MATCHES(matches, k, count, condition) \
  do { \
    (matches) = 0; \
    for (int32_t k = 0; k < (count); k++) \
      if (condition) (matches) |= 1u << k; \
  } while (0)

#endif

// Visits the set bits of `bits`, lowest first, and uses them up.
#define FOR_BITS(bit, bits) \
  for (int bit; (bits) && ((bit) = lowest_bit(bits), (bits) &= (bits)-1, true);)
