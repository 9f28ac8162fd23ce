// The order in which SQL has an event's rows: that of their key.
#pragma once

#include "engine/store/layout.h"

typedef struct {
  const Layout *layout;
  const void *const *values; // by field
  uint8_t *tied, *falls;     // these three are scratch
  int32_t *order;
  int n_unmoved; // of the first keys, whose columns the latest order leaves as they are
} KeyOrder;

KeyOrder key_order(RfPool *pool, const Layout *layout, const void *const *values,
                   int32_t most_rows);
// The rows from `begin` to before `end` in order, counted from `begin`, until the next call; NULL
// if they are in order as they stand.
const int32_t *order_by_key(KeyOrder *keys, int32_t begin, int32_t end);
