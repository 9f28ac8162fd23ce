// Open addressing in a table of any size, whose slots hold rows, or -1.
#pragma once

#include "recoflow/portable.h"

#define GOLDEN_RATIO 0x9e3779b1u // of 2^32

typedef struct {
  int32_t *rows;
  uint32_t count;
} Slots;

// Two rounds of multiplying, since the keys of a cluster are as regular as can be.
FORMULA uint32_t first_slot(Slots slots, uint32_t key) {
  key *= GOLDEN_RATIO;
  key = (key ^ key >> 15) * 0x85ebca77u;
  return (uint32_t)((uint64_t)key * slots.count >> 32);
}

FORMULA uint32_t next_slot(Slots slots, uint32_t slot) {
  return slot + 1 == slots.count ? 0 : slot + 1;
}
