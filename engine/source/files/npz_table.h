// npz: a zip archive with one NumPy array for each column. Uncompressed arrays stay where they are.
#pragma once

#include "engine/source/files/stored_table.h"

void read_npz_table(RfPool *pool, StoredTable *table, const WantedColumn *wanted);
