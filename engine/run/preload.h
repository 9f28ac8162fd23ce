// Events that are loaded once and computed many times.
#pragma once

#include "engine/run/load.h"

// By batch and node, as a Job takes them; NULL if they need more than max_bytes.
const Loaded *const *preload(RfPool *pool, Machine *machine, const Graph *graph, EventList events,
                             int batch_size, size_t max_bytes);

// Whether what was loaded for a graph serves a variant of it.
bool loads_alike(RfPool *pool, const Graph *graph, const Graph *variant);
