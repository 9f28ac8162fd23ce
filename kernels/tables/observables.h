// Adds the values of a table's rows to metrics and histograms.
#pragma once

#include "kernels/tables/program.h"

enum { SUMMED_AT_ONCE = 2048 };

typedef struct {
  Rows rows;
  const double *first_failed; // a row counts if this is -1
  const double *values;       // what is summed or binned; NULL for a fraction of all rows
  const double *passes;       // a cut, if fractions are wanted
  int32_t n_edges;
  const double *edges;
  int64_t *tallies;  // of the metric, or of the bin below the first edge
  int64_t *left_out; // by event
} ObservedArgs;

KERNEL_SIGNATURE(sum_exactly, ObservedArgs);   // by SUMMED_AT_ONCE
KERNEL_SIGNATURE(count_in_bins, ObservedArgs); // by row
