// Counts each event's rows that pass cuts on any table's columns.
#pragma once

#include "recoflow/launch.h"

#define DECISION_COLUMNS(COLUMN) \
  COLUMN(uint8_t, accepted, "", "1 if the event is accepted") \
  COLUMN(int32_t, n_rows, "", "Rows inside the ranges")

VIEW(Decisions, DECISION_COLUMNS);

typedef struct {
  double min, max;
  bool absolute;
  // The column:
  bool nullable;
  RfValueType type;
} Range;

typedef struct {
  Range range;
  const void *values;
  int32_t position;      // among the ranges
  int32_t *first_failed; // by row; -1 if none
} RangeArgs;

typedef struct {
  const double *of_where; // by row: the first of its cuts that fails, or -1
  int32_t n_ranges;
  int32_t *first_failed;
} FailedCutArgs;

typedef struct {
  Rows rows;
  const int32_t *first_failed;
  int32_t n_cuts, min_rows;
  Decisions decisions;
  int32_t *decision_offsets;
  int64_t *cutflow;
} DecideArgs;

// An item is a row. The ranges are applied last to first, after first_failed was filled.
KERNEL_SIGNATURE(note_failed_cuts, FailedCutArgs);
KERNEL_SIGNATURE(apply_range, RangeArgs);
KERNEL_SIGNATURE(decide_events, DecideArgs);
