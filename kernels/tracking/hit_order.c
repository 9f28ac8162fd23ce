#include "kernels/tracking/hit_order.h"

#include "recoflow/gather.h"

STEP void group_event(const OrderArgs *args, int32_t event) {
  const int32_t begin = args->rows.offsets[event], end = args->rows.offsets[event + 1];
  int32_t *starts = args->layer_starts + (int64_t)event * args->n_layers;
  int32_t *filled = args->filled + (int64_t)event * args->n_layers;
  FOR_GROUP (layer, 0, args->n_layers) starts[layer] = filled[layer] = 0;
  group_sync();
  bool falls = false;
  FOR_GROUP (row, begin, end) {
    atomic_count(&starts[args->layers[row]]);
    falls |= row > begin && args->layers[row] < args->layers[row - 1];
  }
  group_scan(starts, args->n_layers, begin);
  // Atomics would shuffle hits that are in order, and make work for the sort.
  falls = group_any(falls);
  FOR_GROUP (row, begin, end) {
    const int32_t layer = args->layers[row];
    args->sources[falls ? starts[layer] + atomic_count(&filled[layer]) : row] = row;
  }
  if (event == args->rows.n_events - 1 && group_leader()) starts[args->n_layers] = end;
}

GROUP_KERNEL(group_by_layer, OrderArgs, group_event, 1024)

// The first hit of a layer that has the same module as this one.
STEP int32_t first_on_module(const OrderArgs *args, int32_t begin, int32_t hit) {
  const int64_t module = args->modules[args->sources[hit]];
  while (begin < hit) {
    const int32_t middle = begin + (hit - begin) / 2;
    if (args->modules[args->sources[middle]] == module)
      hit = middle;
    else
      begin = middle + 1;
  }
  return hit;
}

STEP void gather_layer(const OrderArgs *args, int32_t item) {
  const int32_t begin = args->layer_starts[item], end = args->layer_starts[item + 1];
  const int32_t first_of_event = args->rows.offsets[item / args->n_layers];
  for (int32_t i = 0; i < args->n_columns; i++) {
    const GatheredColumn column = args->columns[i];
    copy_rows((char *)column.to + (int64_t)begin * column.size, column.from, args->sources + begin,
              column.size, end - begin);
  }
  if (args->own_rows)
    FOR_GROUP (hit, begin, end) args->own_rows[hit] = args->sources[hit] - first_of_event;
  if (args->modules)
    FOR_GROUP (hit, begin, end) args->new_sensors[hit] = first_on_module(args, begin, hit);
}

GROUP_KERNEL(gather_hits, OrderArgs, gather_layer, 512)
