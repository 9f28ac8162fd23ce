// Puts hits in the order that the chain needs: by layer, then by module, and then by position or by
// row. A counting sort finds the layers, and a team then sorts each.
#pragma once

#include "recoflow/team.h"

enum { BY_HIGH_HALF, BY_LOW_HALF, BY_POSITION, N_CRITERIA = BY_POSITION + 3 };
enum { MOST_GATHERED = 24 };

typedef struct {
  const void *from;
  void *to;
  int32_t size;
} GatheredColumn;

typedef struct {
  Rows rows;
  int32_t n_layers;
  // In the input's order. Modules are known by one of the next two, or by neither.
  const int16_t *layers;
  const int32_t *sensors;
  const int64_t *modules;
  const float *positions[3]; // NULL where they do not count

  int32_t *layer_starts;
  int32_t *filled;  // by layer of each event
  int32_t *sources; // the row that each hit comes from
  uint64_t *keys;   // scratch for each hit

  int32_t n_columns;
  GatheredColumn columns[MOST_GATHERED];
  int32_t *own_rows;    // if not NULL, gets the sources as rows within their events
  int32_t *new_sensors; // with `modules`, gets a number that tells those of a layer apart
} OrderArgs;

// Hits that one criterion leaves equal go on to the next, and at last go by their rows.
STEP uint32_t rank_by(const OrderArgs *args, int criterion, int32_t row) {
  if (criterion >= BY_POSITION) {
    const float *position = args->positions[criterion - BY_POSITION];
    return position ? float_order(position[row]) : 0;
  }
  if (!args->modules)
    return args->sensors && criterion == BY_LOW_HALF ? (uint32_t)args->sensors[row] : 0;
  return (uint32_t)((uint64_t)args->modules[row] >> (criterion == BY_HIGH_HALF ? 32 : 0));
}

KERNEL_SIGNATURE(group_by_layer, OrderArgs); // for each event
KERNEL_SIGNATURE(sort_layers, OrderArgs);    // for each layer of each event
KERNEL_SIGNATURE(gather_hits, OrderArgs);    // likewise
