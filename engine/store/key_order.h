// The order in which SQL has an event's rows: that of their key.
#pragma once

#include "engine/store/layout.h"

typedef struct {
  const Layout *layout;
  const void *const *values; // by field
  uint8_t *tied, *falls;     // these three are scratch
  int32_t *order;
} KeyOrder;

KeyOrder key_order(RfPool *pool, const Layout *layout, const void *const *values,
                   int32_t most_rows);
// The rows from `begin` to before `end` in order, counted from `begin`, until the next call; NULL
// if they are in order as they stand.
const int32_t *order_by_key(const KeyOrder *keys, int32_t begin, int32_t end);
