// The last steps from the nodes' columns to those of a result, where these lie.
#pragma once

#include "recoflow/launch.h"

typedef struct {
  const int32_t *numbers;
  const int64_t *identifiers;
  int64_t *values;
} IdentifierArgs;

KERNEL_SIGNATURE(look_up_identifiers, IdentifierArgs); // for each row

typedef enum { SEGMENT_COPY, SEGMENT_EVENT, SEGMENT_ROW_NUMBERS } SegmentKind;

// One event's part of a column.
typedef struct {
  void *to;
  const void *from;
  int64_t event;
  int32_t count, size;
  SegmentKind kind;
} Segment;

typedef struct {
  const Segment *segments;
} SegmentArgs;

KERNEL_SIGNATURE(fill_segments, SegmentArgs); // for each segment

enum { SELECTED_AT_ONCE = 4096, MAX_SELECTED_COLUMNS = 128 };

typedef struct {
  Rows from, to;
  const int32_t *rows; // of `from`, for each of `to`
  int32_t n_columns;
  struct {
    void *to;
    const void *from; // NULL: the rows' numbers within their events
    int32_t size;
  } columns[MAX_SELECTED_COLUMNS];
} SelectionArgs;

KERNEL_SIGNATURE(copy_selected, SelectionArgs); // for each column and SELECTED_AT_ONCE rows
