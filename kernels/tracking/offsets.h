// The event offsets of a table whose rows come in groups: offsets[e] = starts[first group of e].
#pragma once

#include "recoflow/launch.h"

typedef struct {
  const int32_t *starts;
  const int32_t *first_groups; // by event; if NULL, every event has groups_per_event
  int32_t groups_per_event;
  int32_t *offsets;
} OffsetsArgs;

KERNEL_SIGNATURE(find_offsets, OffsetsArgs); // for each event, and one more
