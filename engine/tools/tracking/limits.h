// Limits that hold on other events, from values that may be few and may have wild ones among them.
#pragma once

#include "recoflow/pool.h"

typedef struct {
  int count;
  float *values;
} Measured;

void add_measured(RfPool *pool, Measured *measured, double value); // unless it is not finite

// The value that this share do not exceed. These all sort the values, and give 0 without any.
double quantile(Measured measured, double share);

// For what the geometry bounds, such as a hit's z: the range that holds `coverage` from each side.
typedef struct {
  double low, high;
} Range;
Range bounded_range(Measured measured, double coverage);

// For the size of an error, which has a tail.
double tail_limit(Measured measured, double coverage);

// Other events will reach a little further than these.
#define LIMIT_MARGIN 0.1
