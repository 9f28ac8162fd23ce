// Rewrites a stored table so that each event's rows are adjacent, less those that are filtered out.
#pragma once

#include "engine/source/files/event_index.h"

// `index` has the table's events and their numbers of rows, and gets their new places.
void regroup_rows(RfPool *pool, StoredTable *table, const Grouping *grouping, EventIndex *index);
