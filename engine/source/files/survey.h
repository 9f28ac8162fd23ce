// Which columns a table has, for a source that takes any. Only its first rows are looked at.
#pragma once

#include "engine/graph/table_request.h"
#include "engine/source/files/stored_table.h"

enum { SURVEYED_ROWS = 1 << 16 };

// Passes over the columns without a name, and those that only lie beside the table.
void add_found_column(RfPool *pool, Survey *survey, const char *name, RfValueType type);

// The type for a column that has had `type` so far, and has this whole number.
RfValueType type_for_whole(RfValueType type, long double value);
// The same for the first values of a column. `raw` may change.
RfValueType type_for_values(Encoding encoding, void *raw, int64_t count);

struct MemoryTable;
void survey_memory_table(RfPool *pool, const struct MemoryTable *table, Survey *survey);
