// The tables that `scan` and `tune` return.
#pragma once

#include "engine/store/result.h"
#include "engine/tools/search/goals.h"

// `points`: each point's parameters, and the counts and metrics that they changed, or else the
// metrics that are `shown`.
void tabulate_scan(RfPool *pool, RfResult *result, const Series *series, const Goals *shown);
// `front`: the objectives of the points that were tested, on both samples.
void tabulate_front(RfPool *pool, RfResult *result, const Series *series, const Goals *goals);
