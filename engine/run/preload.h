// Events that are loaded once and computed many times.
#pragma once

#include "engine/run/job.h"

// By batch and node, as a Job takes them; NULL if they need more than max_bytes.
const Loaded *const *preload(RfPool *pool, Machine *machine, const Graph *graph, EventList events,
                             int batch_size, size_t max_bytes);

// For the session's own graph. Runs the events once, and adds to what preload() gave a load of each
// gated stage's events. Jobs use those if their options say `stages_loaded`.
void preload_stages(RfPool *pool, const Session *session, JobPlan plan, EventList events,
                    const Loaded *const *loaded);

// Whether what was loaded for a graph serves a variant of it.
bool loads_alike(RfPool *pool, const Graph *graph, const Graph *variant);
