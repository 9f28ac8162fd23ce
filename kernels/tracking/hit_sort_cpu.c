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

static void sort_layer(const OrderArgs *args, int32_t item) {
  const int32_t begin = args->layer_starts[item], end = args->layer_starts[item + 1];
  for (int32_t hit = begin; hit < end; hit++) args->keys[hit] = (uint64_t)args->sources[hit];
  sort_rows(args, args->keys + begin, end - begin, args->modules ? BY_HIGH_HALF : BY_LOW_HALF);
  for (int32_t hit = begin; hit < end; hit++) args->sources[hit] = (int32_t)args->keys[hit];
}

ITEM_KERNEL(sort_layers, OrderArgs, sort_layer)
