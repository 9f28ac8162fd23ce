// Expressions and cuts on the rows of one table.
#pragma once

#include "kernels/tables/program.h"

typedef struct {
  Program program;
  double *values;
} EvaluationArgs;

typedef struct {
  Rows rows;
  const double *first_failed; // -1 if the row passes all cuts
  int32_t n_cuts;
  int64_t *cutflow;
  int32_t *places; // first 1 for a row that passes, then its place among those
  int32_t *offsets, *kept;
} SelectArgs;

KERNEL_SIGNATURE(evaluate_rows, EvaluationArgs); // by tile
KERNEL_SIGNATURE(mark_passing_rows, SelectArgs);
// There is an item for each row, and at least one more than there are events.
KERNEL_SIGNATURE(list_passing_rows, SelectArgs);
