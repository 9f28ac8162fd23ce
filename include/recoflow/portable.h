// What differs between C11 and CUDA C++ for a single work item: qualifiers and atomics.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__

#define FORMULA static __host__ __device__ __forceinline__ // callable from modules and tests too
#define STEP static __device__ __forceinline__             // may use atomics and barriers
#define INLINE_STEP STEP // compiled anew for the constants of each call
#define ALIGNED(bytes) __align__(bytes)
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
#define NO_UNROLL _Pragma("unroll 1")
#define VECTOR_LOOP UNROLL // for a short loop of known length
#define BEGIN_C extern "C" {
#define END_C }

// Each returns the old value. There are no floating-point atomics: their order would show.
STEP int32_t atomic_add_i32(int32_t *at, int32_t value) { return atomicAdd(at, value); }
STEP int32_t atomic_min_i32(int32_t *at, int32_t value) { return atomicMin(at, value); }
STEP int32_t atomic_max_i32(int32_t *at, int32_t value) { return atomicMax(at, value); }
STEP int32_t atomic_swap_if_i32(int32_t *at, int32_t expected, int32_t value) {
  return atomicCAS(at, expected, value);
}
STEP uint32_t atomic_add_u32(uint32_t *at, uint32_t value) { return atomicAdd(at, value); }
STEP uint32_t atomic_or_u32(uint32_t *at, uint32_t value) { return atomicOr(at, value); }
STEP int64_t atomic_add_i64(int64_t *at, int64_t value) {
  return (int64_t)atomicAdd((unsigned long long *)at, (unsigned long long)value);
}
STEP uint64_t atomic_max_u64(uint64_t *at, uint64_t value) {
  return atomicMax((unsigned long long *)at, (unsigned long long)value);
}

// Adds 1. Threads of a warp that count in the same place share one atomic.
STEP int32_t atomic_count(int32_t *at) {
  const unsigned peers = __match_any_sync(__activemask(), (unsigned long long)at);
  const int before = __popc(peers & ((1u << (threadIdx.x & 31)) - 1));
  const int32_t first = before == 0 ? atomicAdd(at, __popc(peers)) : 0;
  return __shfl_sync(peers, first, __ffs((int)peers) - 1) + before;
}

STEP void atomic_count_i64(int64_t *at) {
  const unsigned peers = __match_any_sync(__activemask(), (unsigned long long)at);
  if (__ffs((int)peers) - 1 == (int)(threadIdx.x & 31)) atomic_add_i64(at, __popc(peers));
}

STEP int count_bits(uint32_t bits) { return __popc(bits); }
STEP int lowest_bit(uint32_t bits) { return __ffs((int)bits) - 1; }

// Asks for memory that will soon be read. A GPU has other threads to run meanwhile, and does not.
FORMULA void prefetch(const void *) {}

#else

#define FORMULA static inline __attribute__((always_inline, unused))
#define STEP static inline __attribute__((unused))
#define INLINE_STEP FORMULA
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define UNROLL _Pragma("GCC unroll 16")
#define NO_UNROLL _Pragma("GCC unroll 1")
#define VECTOR_LOOP NO_UNROLL // once gcc has unrolled a short loop, it does not vectorise it
#define BEGIN_C
#define END_C

// One CPU thread owns a whole batch, so its atomics are plain code.
#define PLAIN_UPDATE(Type, updated) \
  Type old = *at; \
  *at = (updated); \
  return old
STEP int32_t atomic_add_i32(int32_t *at, int32_t value) { PLAIN_UPDATE(int32_t, old + value); }
STEP int32_t atomic_min_i32(int32_t *at, int32_t value) {
  PLAIN_UPDATE(int32_t, value < old ? value : old);
}
STEP int32_t atomic_max_i32(int32_t *at, int32_t value) {
  PLAIN_UPDATE(int32_t, value > old ? value : old);
}
STEP int32_t atomic_swap_if_i32(int32_t *at, int32_t expected, int32_t value) {
  PLAIN_UPDATE(int32_t, old == expected ? value : old);
}
STEP uint32_t atomic_add_u32(uint32_t *at, uint32_t value) { PLAIN_UPDATE(uint32_t, old + value); }
STEP uint32_t atomic_or_u32(uint32_t *at, uint32_t value) { PLAIN_UPDATE(uint32_t, old | value); }
STEP int64_t atomic_add_i64(int64_t *at, int64_t value) { PLAIN_UPDATE(int64_t, old + value); }
STEP uint64_t atomic_max_u64(uint64_t *at, uint64_t value) {
  PLAIN_UPDATE(uint64_t, value > old ? value : old);
}
STEP int32_t atomic_count(int32_t *at) { return (*at)++; }
STEP void atomic_count_i64(int64_t *at) { ++*at; }

STEP int count_bits(uint32_t bits) { return __builtin_popcount(bits); }
STEP int lowest_bit(uint32_t bits) { return __builtin_ctz(bits); }
FORMULA void prefetch(const void *memory) { __builtin_prefetch(memory); }

#endif

FORMULA int32_t min_i32(int32_t a, int32_t b) { return a < b ? a : b; }
FORMULA int32_t max_i32(int32_t a, int32_t b) { return a > b ? a : b; }
// fminf and fmaxf treat NaN and signed zeros differently on the two back ends.
FORMULA float min_f32(float a, float b) { return a < b ? a : b; }
FORMULA float max_f32(float a, float b) { return a > b ? a : b; }

// A loop whose rows point all over a large array may prefetch for the row this far ahead.
enum { ROWS_AHEAD = 16 };

FORMULA int32_t row_ahead(int32_t row, int32_t distance, int32_t n_rows) {
  return min_i32(row + distance, n_rows - 1);
}

FORMULA uint32_t float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

FORMULA float bits_float(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// An integer that sorts as the float does, for sort keys and integer atomics. -0 equals +0.
FORMULA uint32_t float_order(float value) {
  uint32_t bits = float_bits(value + 0.0f);
  return bits & 0x80000000u ? ~bits : bits | 0x80000000u;
}

// The rows of a table for a batch: event e owns rows offsets[e] to offsets[e + 1] - 1.
typedef struct {
  int32_t count;
  int32_t n_events;
  const int32_t *offsets;
} Rows;

// The range that holds `item`, among `count` ranges that begin at starts[].
FORMULA int32_t range_of(const int32_t *starts, int32_t count, int32_t item) {
  int32_t low = 0;
  while (count > 1) {
    int32_t half = count / 2;
    if (starts[low + half] <= item) low += half;
    count -= half;
  }
  return low;
}

FORMULA int32_t event_of(Rows rows, int32_t row) {
  return range_of(rows.offsets, rows.n_events, row);
}
