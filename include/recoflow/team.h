// Threads that work on one item together: a warp (WARP_KERNEL) or a block (GROUP_KERNEL). On the
// CPU a team is one thread. Every thread of a team must reach each of these calls, and each call
// that returns something returns the same to all of them.
#pragma once

#include "recoflow/launch.h"

#ifdef __CUDACC__

#define GROUP_SHARED __shared__
#define FOR_GROUP(i, begin, end) \
  for (int32_t i = (begin) + (int32_t)threadIdx.x, i##_end = (end); i < i##_end; i += blockDim.x)
#define FOR_WARP(i, begin, end) \
  for (int32_t i = (begin) + warp_lane(), i##_end = (end); i < i##_end; i += 32)

// Adds a value to a list that the team fills in any order. The list has room for one more.
#define GROUP_KEEP_IF(condition, list, count, value) \
  if (condition) (list)[atomic_add_i32(&(count), 1)] = (value)

#define WHOLE_WARP 0xffffffffu
enum { WARP_WIDTH = 32, WARP_SLOTS = 1, BLOCK_WARPS = WARP_THREADS / 32 };

STEP int warp_lane(void) { return (int)threadIdx.x & 31; }
STEP int warp_slot(int32_t) { return 0; }
STEP void warp_sync(void) { __syncwarp(); }
STEP bool warp_any(bool value) { return __any_sync(WHOLE_WARP, value); }

STEP int64_t warp_sum_i64(int64_t value) {
  for (int step = 16; step; step /= 2) value += __shfl_xor_sync(WHOLE_WARP, value, step);
  return value;
}

STEP uint64_t warp_max_u64(uint64_t value) {
  for (int step = 16; step; step /= 2) {
    uint64_t other = __shfl_xor_sync(WHOLE_WARP, value, step);
    if (other > value) value = other;
  }
  return value;
}

STEP uint32_t warp_max_u32(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(WHOLE_WARP, value);
#else
  return (uint32_t)warp_max_u64(value);
#endif
}

#define SUM_SLOTS(slots) \
  for (int step = 16; step; step /= 2) slots[0] += __shfl_xor_sync(WHOLE_WARP, slots[0], step)

STEP bool group_leader(void) { return threadIdx.x == 0; }
STEP int group_warp(void) { return (int)threadIdx.x / 32; }
STEP int group_warps(void) { return (int)blockDim.x / 32; }
STEP void group_sync(void) { __syncthreads(); }
STEP bool group_any(bool value) { return __syncthreads_or(value); }

STEP int64_t group_sum_i64(int64_t value) {
  __shared__ int64_t of_warp[32];
  value = warp_sum_i64(value);
  __syncthreads();
  if (warp_lane() == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum_i64(warp_lane() < (int)blockDim.x / 32 ? of_warp[warp_lane()] : 0);
}

STEP int32_t warp_inclusive_sum(int32_t value) {
  for (int step = 1; step < 32; step *= 2) {
    int32_t below = __shfl_up_sync(WHOLE_WARP, value, step);
    if (warp_lane() >= step) value += below;
  }
  return value;
}

STEP int32_t group_scan(int32_t *values, int32_t count, int32_t start) {
  __shared__ int32_t of_warp[32];
  const int warp = (int)threadIdx.x / 32;
  __syncthreads();
  for (int32_t base = 0; base < count; base += blockDim.x) {
    const int32_t i = base + (int32_t)threadIdx.x;
    const int32_t own = i < count ? values[i] : 0;
    const int32_t in_warp = warp_inclusive_sum(own);
    if (warp_lane() == 31) of_warp[warp] = in_warp;
    __syncthreads();
    const int32_t total = warp_lane() < (int)blockDim.x / 32 ? of_warp[warp_lane()] : 0;
    const int32_t through = warp_inclusive_sum(total);
    const int32_t before = __shfl_sync(WHOLE_WARP, through - total, warp);
    if (i < count) values[i] = start + before + in_warp - own;
    start += __shfl_sync(WHOLE_WARP, through, 31);
    __syncthreads();
  }
  return start;
}

STEP int32_t group_scan_long(int32_t *values, int32_t count) {
  __shared__ int32_t of_thread[1024];
  const int32_t share = (count + (int32_t)blockDim.x - 1) / (int32_t)blockDim.x;
  const int32_t begin = min_i32(share * (int32_t)threadIdx.x, count);
  const int32_t end = begin + min_i32(share, count - begin);
  __syncthreads();
  int32_t sum = 0;
  for (int32_t i = begin; i < end; i++) sum += values[i];
  of_thread[threadIdx.x] = sum;
  const int32_t total = group_scan(of_thread, (int32_t)blockDim.x, 0);
  sum += of_thread[threadIdx.x];
  for (int32_t i = end - 1; i >= begin; i--) values[i] = sum -= values[i];
  __syncthreads();
  return total;
}

STEP float warp_add_in_order(float total, float term) {
  UNROLL for (int lane = 0; lane < 32; lane++) total += __shfl_sync(WHOLE_WARP, term, lane);
  return total;
}

// Sorts by calling order(low, high), which puts two items in order. All comparisons point upwards,
// so the network needs no padding.
template <typename Order> STEP void bitonic_network(int32_t count, Order order) {
  __syncthreads();
  for (uint32_t span = 2; span / 2 < (uint32_t)count; span *= 2)
    for (uint32_t gap = span / 2; gap; gap /= 2) {
      for (uint32_t pair = threadIdx.x;; pair += blockDim.x) {
        const uint32_t low = 2 * pair - (pair & (gap - 1));
        if (low >= (uint32_t)count) break;
        const uint32_t high = gap == span / 2 ? low ^ (span - 1) : low + gap;
        if (high < (uint32_t)count) order(low, high);
      }
      __syncthreads();
    }
}

STEP void group_sort(uint64_t *keys, int32_t count) {
  bitonic_network(count, [keys](uint32_t low, uint32_t high) {
    const uint64_t a = keys[low], b = keys[high];
    if (a > b) keys[low] = b, keys[high] = a;
  });
}

#else

#define GROUP_SHARED
#define FOR_GROUP(i, begin, end) for (int32_t i = (begin), i##_end = (end); i < i##_end; i++)
#define FOR_WARP(i, begin, end) FOR_GROUP (i, begin, end)

// Without a branch, which the processor could not predict.
#define GROUP_KEEP_IF(condition, list, count, value) \
  (list)[count] = (value), (count) += (condition) != 0

// The threads of a warp, the partial sums that each keeps, and the warps of a WARP_KERNEL's block.
enum { WARP_WIDTH = 1, WARP_SLOTS = 32, BLOCK_WARPS = 1 };

STEP int warp_lane(void) { return 0; }
STEP int warp_slot(int32_t nth) { return nth & 31; }
STEP void warp_sync(void) {}
STEP bool warp_any(bool value) { return value; }
STEP int64_t warp_sum_i64(int64_t value) { return value; }
STEP uint64_t warp_max_u64(uint64_t value) { return value; }
STEP uint32_t warp_max_u32(uint32_t value) { return value; }

#define SUM_SLOTS(slots) \
  for (int step = 16; step; step /= 2) \
    for (int slot = 0; slot < step; slot++) (slots)[slot] += (slots)[slot + step]

STEP bool group_leader(void) { return true; }
STEP int group_warp(void) { return 0; }
STEP int group_warps(void) { return 1; }
STEP void group_sync(void) {}
STEP bool group_any(bool value) { return value; }
STEP int64_t group_sum_i64(int64_t value) { return value; }

// Replaces each value by `start` plus those before it, and returns `start` plus all of them.
// It begins and ends with a barrier, as group_sort does.
STEP int32_t group_scan(int32_t *values, int32_t count, int32_t start) {
  for (int32_t i = 0; i < count; i++) {
    const int32_t own = values[i];
    values[i] = start;
    start += own;
  }
  return start;
}

// The same from 0, for many more values than threads.
STEP int32_t group_scan_long(int32_t *values, int32_t count) {
  return group_scan(values, count, 0);
}

// Adds each thread's term to a running total, first thread first.
STEP float warp_add_in_order(float total, float term) { return total + term; }

// Sorts upwards in place: a radix sort from the highest differing bits, then insertion.
STEP void group_sort(uint64_t *keys, int32_t count) {
  enum { BUCKETS = 64, SHORT_RUN = 24 };
  if (count <= SHORT_RUN) {
    for (int32_t i = 1, j; i < count; i++) {
      const uint64_t key = keys[i];
      for (j = i; j > 0 && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
      keys[j] = key;
    }
    return;
  }
  uint64_t differing = 0;
  for (int32_t i = 1; i < count; i++) differing |= keys[i] ^ keys[0];
  if (!differing) return;
  const int shift = max_i32(0, 58 - __builtin_clzll(differing));
  int32_t starts[BUCKETS + 1] = {0}, next[BUCKETS];
  for (int32_t i = 0; i < count; i++) starts[(keys[i] >> shift) % BUCKETS]++;
  group_scan(starts, BUCKETS + 1, 0);
  memcpy(next, starts, sizeof next);
  for (int bucket = 0; bucket < BUCKETS; bucket++) {
    while (next[bucket] < starts[bucket + 1]) {
      const int32_t from = next[bucket];
      const uint64_t key = keys[from];
      const int32_t place = next[(key >> shift) % BUCKETS]++;
      keys[from] = keys[place];
      keys[place] = key;
    }
    group_sort(keys + starts[bucket], starts[bucket + 1] - starts[bucket]);
  }
}

#endif

// In sorted keys; `end` if there is none.
STEP int32_t first_at_least(const uint64_t *keys, int32_t begin, int32_t end, uint64_t key) {
  while (begin < end) {
    const int32_t middle = begin + (end - begin) / 2;
    if (keys[middle] < key)
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

// Floating-point sums with the same bits on both back ends: 32 partial sums and a fixed tree.
//   float sum[WARP_SLOTS] = {0};
//   FOR_WARP(i, begin, end) sum[warp_slot(i - begin)] += value[i];
//   total = warp_sum_f32(sum);
STEP float warp_sum_f32(float *slots) {
  SUM_SLOTS(slots);
  return slots[0];
}

STEP double warp_sum_f64(double *slots) {
  SUM_SLOTS(slots);
  return slots[0];
}
