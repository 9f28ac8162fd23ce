#include "kernels/following/unused.h"

STEP int32_t origin_of(const UnusedArgs *args, int32_t row) {
  return args->origins_before ? args->origins_before[row] : row;
}

STEP void find_unused_hit(const UnusedArgs *args, int32_t row) {
  args->places[row] = !args->taken || !args->taken[origin_of(args, row)];
}
ITEM_KERNEL(find_unused_hits, UnusedArgs, find_unused_hit)

#define COPY_COLUMN(Type, name) args->after.name[to] = args->before.name[from];

STEP void copy_unused_hit(const UnusedArgs *args, int32_t from) {
  const int32_t to = args->places[from];
  if (args->places[from + 1] == to) return;
  SEEDING_HIT_COLUMNS(COPY_COLUMN)
  args->origins.hit_row[to] = origin_of(args, from);
}
ITEM_KERNEL(copy_unused_hits, UnusedArgs, copy_unused_hit)
