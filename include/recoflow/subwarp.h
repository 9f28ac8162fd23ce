// Eight threads for each item, for short lists that should still be read and written side by side.
// As with the teams of recoflow/team.h, on the CPU a subwarp is one thread.
#pragma once

#include "recoflow/launch.h"

#ifdef __CUDACC__

#define SUBWARP_KERNEL(name, Args, step) CUDA_KERNEL(name, Args, step, ITEM_THREADS, 8)
enum { SUBWARP_SLOTS = 1 };

STEP int subwarp_lane(void) { return (int)threadIdx.x & 7; }
STEP uint32_t subwarp_bits(void) { return 0x01010101u << subwarp_lane(); }

STEP double subwarp_sum_f64(double *slots) {
  const uint32_t subwarp = 0xffu << (threadIdx.x & 24);
  for (int step = 4; step; step /= 2) slots[0] += __shfl_xor_sync(subwarp, slots[0], step);
  return slots[0];
}

#else

#define SUBWARP_KERNEL(name, Args, step) ITEM_KERNEL(name, Args, step)
enum { SUBWARP_SLOTS = 8 };

STEP int subwarp_lane(void) { return 0; }

// The bits of a word that are this thread's to visit. It adds bit b to slots[b % SUBWARP_SLOTS].
STEP uint32_t subwarp_bits(void) { return UINT32_MAX; }

STEP double subwarp_sum_f64(double *slots) {
  for (int step = 4; step; step /= 2)
    for (int slot = 0; slot < step; slot++) slots[slot] += slots[slot + step];
  return slots[0];
}

#endif
