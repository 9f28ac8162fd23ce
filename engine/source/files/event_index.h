// Which rows of a stored table belong to which event.
#pragma once

#include <stdlib.h>

#include "engine/base/order.h"
#include "engine/source/files/dataset.h"
#include "engine/source/files/stored_table.h"

typedef struct {
  int64_t number;
  int64_t first, count;
} EventRows;

typedef struct EventIndex {
  int64_t count;
  EventRows *events;    // by rising number, unless they were known
  StoredColumn own_row; // if rows were filtered: each one's number within its event in the file
} EventIndex;

typedef struct {
  const StoredColumn *event; // if it is absent, all rows are of event `number`
  int64_t number;
  const EventIndex *known; // or of these events, which follow each other and keep their order
  int threads;             // that may share the search for events; 0 is 1
  int n_filters;
  const RowFilter *filters;
  const StoredColumn *filtered; // the column of each filter
} Grouping;

// Where an event's rows are not adjacent, or rows are filtered, it rewrites the table's columns so
// that they are. Rows keep their order within an event.
EventIndex index_events(RfPool *pool, StoredTable *table, const Grouping *grouping);

static inline int by_event_number(const void *a, const void *b) {
  return COMPARED(((const EventRows *)a)->number, ((const EventRows *)b)->number);
}

// NULL if the table has no such event.
static inline const EventRows *find_event(const EventIndex *index, int64_t number) {
  const EventRows key = {.number = number};
  if (index->count == 0) return NULL;
  return bsearch(&key, index->events, (size_t)index->count, sizeof key, by_event_number);
}
