// The sink that hands batches to the host as Arrow arrays: a struct with a row for each event.
#pragma once

#include "engine/sink/sink.h"

// take() fills the last two, and the host then releases them.
typedef struct {
  Sink sink;
  Machine *machine;
  struct ArrowSchema *schema; // may be NULL
  struct ArrowDeviceArray *events;
} ArrowSink;

ArrowSink arrow_sink(Machine *machine, struct ArrowSchema *schema, struct ArrowDeviceArray *events);
// For BatchOptions.for_host: it does most of take()'s work beforehand. Tables on the GPU need it.
BatchHook arrow_hook(Machine *machine);

const char *arrow_format(RfValueType type);
