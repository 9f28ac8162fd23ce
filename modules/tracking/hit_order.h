// The order in which a batch of hits travels to the back end.
#pragma once

#include "recoflow/module.h"

typedef struct {
  Rows rows;
  const int32_t *sources;   // the row of the batch that each hit comes from; NULL if none moves
  const int32_t *sensors;   // in the new order; NULL without modules
  const int32_t *file_rows; // in the input's order; NULL unless YAML picks rows
  bool needs_modules;       // their identifiers do not follow from `sensors`
} HitOrder;

// Also fills in where each layer of each event begins, and where the last one ends.
HitOrder order_hits(RfLoad *load, int32_t *layer_starts);
