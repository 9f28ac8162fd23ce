// A look at a run's first events before any is computed, so that what it finds does not depend on
// batches or threads.
#pragma once

#include "engine/run/load.h"

enum { INSPECTED_EVENTS = 16 };

// Lets each source that does not simulate check the first sound events, and keeps its warnings.
// Returns the first event's fault if a source can load no event of a wide sample; else NULL.
const char *inspect_events(RfPool *pool, Machine *machine, const Graph *graph, EventList events);
