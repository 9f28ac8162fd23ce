// The tables that `scan` and `tune` print when they are done.
#pragma once

#include "engine/tools/search/goals.h"

// Each point's parameters, and the counts and metrics that they changed.
void print_scan(RfPool *pool, const Series *series);
// The objectives of the points that were tested, on both samples.
void print_front(RfPool *pool, const Series *series, const Goals *goals);
