// Tests a run of up to 32 candidates and gives the outcome as bits:
//
//   uint32_t matches;
//   FIND_MATCHES(matches, k, count, z[k] < limit);   // bit k is set where the condition holds
//
// AVX2 and CUDA test several at a time, so the condition must be free of branches, and its arrays
// need MATCH_PADDING initialised rows after their last.
#pragma once

#include "recoflow/team.h"
#include "recoflow/tracking/layout.h"

// Where a GPU thread skips what changes nothing, a CPU had better do it than mispredict a branch.
#ifdef __CUDACC__
enum { AVOIDS_BRANCHES = false };
#else
enum { AVOIDS_BRANCHES = true };
#endif

enum { MATCH_RUN = 32 };

#if defined(AVX2_VARIANT)

#include <immintrin.h>

enum { MATCH_STEP = 8, MATCHES_IN_VECTORS = true };

#define LOW_BITS(bits, count) _bzhi_u32(bits, (uint32_t)(count))

#define MATCH_SOME(bits, k, base, condition) \
  ALIGNED(32) int32_t lanes[MATCH_STEP]; \
  NO_UNROLL for (int32_t lane = 0; lane < MATCH_STEP; lane++) { \
    const int32_t k = (base) + lane; \
    lanes[lane] = (condition) ? -1 : 0; \
  } \
  (bits) = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_load_si256((__m256i *)lanes)))

#else

enum { MATCH_STEP = 4, MATCHES_IN_VECTORS = false };

#define LOW_BITS(bits, count) ((bits) & (uint32_t)(((uint64_t)1 << (count)) - 1))

#define MATCH_SOME(bits, k, base, condition) \
  UNROLL for (int32_t lane = 0; lane < MATCH_STEP; lane++) { \
    const int32_t k = (base) + lane; \
    (bits) |= (condition) ? 1u << lane : 0; \
  }

#endif

#define FIND_MATCHES(matches, k, count, condition) \
  do { \
    (matches) = 0; \
    int32_t base = 0; \
    NO_UNROLL do { \
      uint32_t some = 0; \
      MATCH_SOME(some, k, base, condition); \
      (matches) |= some << base; \
    } \
    while ((base += MATCH_STEP) < (count)) \
      ; \
    (matches) = LOW_BITS(matches, count); \
  } while (0)

// Visits the set bits of `bits`, lowest first, and uses them up.
#define FOR_BITS(bit, bits) \
  for (int bit; (bits) && ((bit) = lowest_bit(bits), (bits) &= (bits)-1, true);)
