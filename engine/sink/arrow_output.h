// The sink that hands batches to the host as Arrow arrays: a struct with a row for each event.
#pragma once

#include "engine/sink/sink.h"

// take() fills both, and the host then releases them. Columns stay where the download put them,
// unless the batch was halved or a filter left gaps.
typedef struct {
  Sink sink;
  struct ArrowSchema *schema; // may be NULL
  struct ArrowDeviceArray *events;
} ArrowSink;

ArrowSink arrow_sink(struct ArrowSchema *schema, struct ArrowDeviceArray *events);

const char *arrow_format(RfValueType type);
