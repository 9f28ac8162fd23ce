// Columns that YAML makes from others: a bit field of one, or a key that joins several.
#pragma once
#include "engine/graph/table_request.h"
#include "engine/source/files/stored_table.h"

// `sources` are columns of the table: `from`, or those joined.
StoredColumn derive_column(RfPool *pool, const StoredTable *table, const ColumnMapping *mapping,
                           const StoredColumn *sources);
