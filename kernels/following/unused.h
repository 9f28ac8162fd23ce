// Copies the hits that are on no accepted candidate, in their order.
#pragma once

#include "kernels/following/candidates.h"
#include "kernels/following/grid.h"

// clang-format off
// All that seeding reads.
#define SEEDING_HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, hit) COLUMN(int16_t, layer) COLUMN(float, x) COLUMN(float, y) COLUMN(float, z) \
  COLUMN(float, r) COLUMN(int16_t, iphi) COLUMN(float, var_x) COLUMN(float, var_y) \
  COLUMN(int16_t, size_y) COLUMN(int32_t, sensor) COLUMN(int32_t, module_number) \
  COLUMN(int32_t, event_row)
VIEW(SeedingHits, SEEDING_HIT_COLUMNS);
// clang-format on

typedef struct {
  SeedingHits before, after;
  const int32_t *origins_before; // NULL if those are all hits
  const uint8_t *taken;          // NULL if none is
  int32_t *places;               // by row before: first 1 if it stays, then its row after
  RowList origins;
} UnusedArgs;

KERNEL_SIGNATURE(find_unused_hits, UnusedArgs); // both for each hit before
KERNEL_SIGNATURE(copy_unused_hits, UnusedArgs);
