// Checks Arrow arrays that a host hands over, and describes them as tables. Nothing in the result
// refers to the schema; values are not copied, so the array must outlast it.
#pragma once

#include "engine/source/files/memory_table.h"

// A struct array with a child for each column.
const MemoryTable *import_arrow_table(RfPool *pool, const char *name,
                                      const struct ArrowSchema *schema,
                                      const struct ArrowArray *array);

// A struct array with a row for each event: `event`, and each table as a list of structs.
const MemoryBatch *import_arrow_batch(RfPool *pool, const struct ArrowSchema *schema,
                                      const struct ArrowDeviceArray *events);
