// Sorts a layer's hits by one criterion after another, with a radix sort for each.
#include "kernels/tracking/hit_order.h"

// The low half of a key is a row.
static void sort_rows(const OrderArgs *args, uint64_t *keys, int32_t count, int criterion) {
  if (count < 2 || criterion == N_CRITERIA) return;
  bool rising = true;
  for (int32_t i = 0; i < count; i++) {
    const uint32_t row = (uint32_t)keys[i];
    keys[i] = (uint64_t)rank_by(args, criterion, (int32_t)row) << 32 | row;
    rising &= i == 0 || keys[i - 1] < keys[i];
  }
  if (!rising) group_sort(keys, count);
  for (int32_t begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && keys[end] >> 32 == keys[begin] >> 32) end++;
    sort_rows(args, keys + begin, end - begin, criterion + 1);
  }
}

// A counting sort, which keeps the order of the rows. False if the sensors outnumber the hits.
static bool sort_by_sensor(const OrderArgs *args, int32_t begin, int32_t end) {
  int32_t lowest = INT32_MAX, highest = INT32_MIN;
  for (int32_t hit = begin; hit < end; hit++) {
    lowest = min_i32(lowest, args->sensors[args->sources[hit]]);
    highest = max_i32(highest, args->sensors[args->sources[hit]]);
  }
  if (begin == end || (int64_t)highest - lowest >= end - begin) return false;
  // The low half of a key is a row, and the high half is a sensor's count, then its next place.
  uint64_t *keys = args->keys + begin;
  const uint64_t one = (uint64_t)1 << 32;
  for (int32_t i = 0; i < end - begin; i++) keys[i] = (uint64_t)args->sources[begin + i];
  for (int32_t i = 0; i < end - begin; i++) keys[args->sensors[(uint32_t)keys[i]] - lowest] += one;
  for (int32_t i = 0, place = begin; i <= highest - lowest; i++) {
    const int32_t count = (int32_t)(keys[i] >> 32);
    keys[i] = (uint64_t)place << 32 | (uint32_t)keys[i];
    place += count;
  }
  for (int32_t i = 0; i < end - begin; i++) {
    const int32_t row = (int32_t)keys[i];
    uint64_t *next = &keys[args->sensors[row] - lowest];
    args->sources[*next >> 32] = row;
    *next += one;
  }
  return true;
}

static void sort_layer(const OrderArgs *args, int32_t item) {
  const int32_t begin = args->layer_starts[item], end = args->layer_starts[item + 1];
  const bool by_sensor_alone = args->sensors && !args->modules && !args->positions[0];
  if (by_sensor_alone && sort_by_sensor(args, begin, end)) return;
  for (int32_t hit = begin; hit < end; hit++) args->keys[hit] = (uint64_t)args->sources[hit];
  sort_rows(args, args->keys + begin, end - begin, args->modules ? BY_HIGH_HALF : BY_LOW_HALF);
  for (int32_t hit = begin; hit < end; hit++) args->sources[hit] = (int32_t)args->keys[hit];
}

ITEM_KERNEL(sort_layers, OrderArgs, sort_layer)
