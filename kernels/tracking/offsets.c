#include "kernels/tracking/offsets.h"

STEP void find_offset(const OffsetsArgs *args, int32_t event) {
  args->offsets[event] =
      args->starts[args->first_groups ? args->first_groups[event] : event * args->groups_per_event];
}

ITEM_KERNEL(find_offsets, OffsetsArgs, find_offset)
