// An exclusive, saturating sum in place, in one launch. CUB's device scan takes three and a copy
// for the total, which is much of a lone event's time. Each block sums a tile, posts its sum and
// looks back at the earlier tiles' posts (Merrill and Garland's decoupled look-back).
#pragma once

#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "recoflow/team.h"

enum {
  SCAN_THREADS = 512,
  SCAN_ITEMS = 8,
  SCAN_TILE = SCAN_THREADS * SCAN_ITEMS,
  MAX_SCAN_TILES = INT32_MAX / SCAN_TILE + 1,
};

// A post has the sum in its low half, and above it this flag and the scan's number. The number
// tells it from the posts of earlier scans, so they need no clearing in between.
static const uint64_t INCLUDES_EARLIER_TILES = 1ull << 32;
enum { SCAN_NUMBER_SHIFT = 33 };

typedef struct {
  int32_t *counts, n;
  volatile uint64_t *posts;
  uint64_t number;
  volatile int32_t *total; // in host memory, or NULL
} Scan;

struct SaturatingSum {
  __device__ int32_t operator()(int32_t a, int32_t b) const {
    return (int32_t)min((uint32_t)a + (uint32_t)b, (uint32_t)INT32_MAX);
  }
};

// The block's first warp calls this, and gets the sum of all earlier tiles.
static __device__ int32_t look_back(const Scan &scan, int32_t tile_sum) {
  const int32_t tile = blockIdx.x, lane = threadIdx.x;
  const uint64_t stamp = scan.number << SCAN_NUMBER_SHIFT;
  if (lane == 0) scan.posts[tile] = stamp | (uint32_t)tile_sum;
  int64_t earlier = 0;
  uint32_t final_lanes = 0;
  for (int32_t other = tile - 1 - lane; !final_lanes; other -= 32) {
    uint64_t post = INCLUDES_EARLIER_TILES;
    while (other >= 0 && (post = scan.posts[other]) >> SCAN_NUMBER_SHIFT != scan.number) continue;
    final_lanes = __ballot_sync(WHOLE_WARP, (post & INCLUDES_EARLIER_TILES) != 0);
    const bool covered = final_lanes & ((1u << lane) - 1);
    earlier += warp_sum_i64(covered ? 0 : (uint32_t)post);
  }
  const int32_t before = earlier < INT32_MAX ? (int32_t)earlier : INT32_MAX;
  if (lane > 0) return before;
  const int32_t sum = SaturatingSum()(before, tile_sum);
  scan.posts[tile] = stamp | INCLUDES_EARLIER_TILES | (uint32_t)sum;
  if (tile + 1 < gridDim.x) return before;
  scan.counts[scan.n] = sum;
  if (scan.total) *scan.total = sum;
  return before;
}

static __global__ void __launch_bounds__(SCAN_THREADS) scan_tiles(const Scan scan) {
  typedef cub::BlockLoad<int32_t, SCAN_THREADS, SCAN_ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
  typedef cub::BlockStore<int32_t, SCAN_THREADS, SCAN_ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE> Store;
  typedef cub::BlockScan<int32_t, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS> Sum;
  __shared__ Load::TempStorage loading;
  __shared__ Sum::TempStorage summing;
  __shared__ Store::TempStorage storing;
  int32_t *counts = scan.counts + (size_t)blockIdx.x * SCAN_TILE;
  const int32_t n = min_i32(scan.n - (int32_t)blockIdx.x * SCAN_TILE, SCAN_TILE);
  int32_t own[SCAN_ITEMS];
  Load(loading).Load(counts, own, n, 0);
  auto sum_before = [&](int32_t tile_sum) { return look_back(scan, tile_sum); };
  Sum(summing).ExclusiveScan(own, own, SaturatingSum(), sum_before);
  Store(storing).Store(counts, own, n);
}
