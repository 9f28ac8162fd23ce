// A block sorts a layer's hits with a bitonic network. A hit's key holds the first two criteria
// that count, so few comparisons must look at the others.
#include "kernels/tracking/hit_order.h"

STEP bool precedes(const OrderArgs *args, uint64_t key, int32_t row, uint64_t other_key,
                   int32_t other_row) {
  if (key != other_key) return key < other_key;
  UNROLL for (int criterion = BY_POSITION; criterion < N_CRITERIA; criterion++) {
    const uint32_t own = rank_by(args, criterion, row), other = rank_by(args, criterion, other_row);
    if (own != other) return own < other;
  }
  return row < other_row;
}

STEP uint64_t key_of(const OrderArgs *args, int32_t row) {
  if (args->modules) return (uint64_t)args->modules[row];
  return (uint64_t)rank_by(args, BY_LOW_HALF, row) << 32 | rank_by(args, BY_POSITION, row);
}

STEP void sort_layer(const OrderArgs *args, int32_t item) {
  const int32_t begin = args->layer_starts[item], count = args->layer_starts[item + 1] - begin;
  int32_t *rows = args->sources + begin;
  uint64_t *keys = args->keys + begin;
  FOR_GROUP (i, 0, count) keys[i] = key_of(args, rows[i]);
  group_sync();
  bool falls = false;
  FOR_GROUP (i, 1, count) falls |= precedes(args, keys[i], rows[i], keys[i - 1], rows[i - 1]);
  if (!group_any(falls)) return;
  if (!args->modules && !args->positions[0]) { // the key has room for the row, and then says all
    FOR_GROUP (i, 0, count) keys[i] |= (uint32_t)rows[i];
    group_sort(keys, count);
    FOR_GROUP (i, 0, count) rows[i] = (int32_t)keys[i];
    return;
  }
  bitonic_network(count, [=](uint32_t low, uint32_t high) {
    const uint64_t key = keys[low], other_key = keys[high];
    const int32_t row = rows[low], other_row = rows[high];
    if (precedes(args, key, row, other_key, other_row)) return;
    keys[low] = other_key, keys[high] = key;
    rows[low] = other_row, rows[high] = row;
  });
}

GROUP_KERNEL(sort_layers, OrderArgs, sort_layer, 1024)
