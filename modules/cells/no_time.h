// The marks that files have in place of a time that was not measured.
#pragma once

#include "recoflow/module.h"

#define NO_TIME_PARAM(Struct) \
  PARAM(Struct, no_time, "[-999]", "ns", \
        "Times that stand for none, as NaN does; the first is CMS's mark")

static inline void blank_marked_times(RfFloats marks, float *times, int32_t count) {
  for (int32_t row = 0; times && row < count; row++)
    times[row] = isinf(times[row]) ? NAN : times[row];
  for (int32_t m = 0; times && m < marks.count; m++)
    for (int32_t row = 0; row < count; row++)
      times[row] = times[row] == marks.items[m] ? NAN : times[row];
}
