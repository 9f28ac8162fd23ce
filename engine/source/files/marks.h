// What a table shows of an event beside its number: its run, its luminosity block, a column that
// looks like an event number, and the parts of a joined key. Rows that differ in any of these
// belong to different events, and must not be joined.
#pragma once
#include "engine/base/record.h"
#include "engine/source/files/stored_table.h"

enum { MARK_RUN, MARK_LUMI, MARK_EVENT, FIRST_KEY_MARK };

typedef struct {
  const char *path;
  RfNames names; // NULL where the table lacks the column
  const int64_t *values;
} Marks;

// For one of the first three.
WantedColumn wanted_mark(RfPool *pool, int mark);

// Fails if two tables show that the event is not the same in both. Either may have no marks.
void check_same_event(Marks a, Marks b, int64_t number);

static inline EventKey key_of_marks(Marks marks) {
  if (marks.names.count <= FIRST_KEY_MARK) return (EventKey){0};
  return (EventKey){{marks.names.count - FIRST_KEY_MARK, marks.names.items + FIRST_KEY_MARK},
                    marks.values + FIRST_KEY_MARK};
}

struct EventIndex;
typedef struct {
  const StoredTable *rows; // before they were grouped; or the entries
  const StoredColumn *event, *columns;
  int count;
  bool are_entries;
  const char *table; // for the advice in messages
} MarkedRows;

// Those of all the index's events, one after the other. Fails if an event's rows differ in one.
Marks read_marks(RfPool *pool, const struct EventIndex *index, MarkedRows marked);
