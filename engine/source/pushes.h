// The batches that a host has pushed, and that are still on their way.
#pragma once

#include "engine/source/feed.h"

typedef struct Pushes Pushes;

// With `unique` an event's number may come only once, as the database asks.
Pushes *pushes_new(RfPool *pool, const Feeds *feeds, bool unique);

// Checks a batch and returns its events. If it fails, nothing has changed.
EventList pushes_add(Pushes *pushes, const struct ArrowSchema *schema,
                     const struct ArrowDeviceArray *events);
EventList pushes_add_tables(Pushes *pushes, const GivenTables *given);
// Takes the latest one's array over, or the pool of its tables; the other is NULL.
void pushes_own(Pushes *pushes, struct ArrowDeviceArray *events, RfPool *tables);
// So many more events are computed; a batch is released with its last.
void pushes_retire(Pushes *pushes, int64_t n_events);

// A place for an array that is to be released with the pool.
struct ArrowArray *arrow_array_slot(RfPool *pool);

static inline void move_arrow_array(struct ArrowArray *to, struct ArrowArray *from) {
  *to = *from;
  from->release = NULL;
}
