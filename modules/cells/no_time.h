// The marks that files have in place of a time that was not measured.
#pragma once

#include "kernels/cells/numbering.h"
#include "recoflow/module.h"

#define NO_TIME_PARAM(Struct) \
  PARAM(Struct, no_time, "[-999]", "ns", \
        "Times that stand for none, as NaN does; the first is CMS's mark")

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes them
static inline void blank_marked_times(RfLoad *load, RfFloats marks, float *times, int32_t count) {
  if (!times) return;
  const BlankingArgs args = {times, count, marks.count,
                             LOAD_CONSTANT(load, marks.items, marks.count)};
  blank_times(load->on, count / TIMES_PER_TILE + 1, &args);
}
