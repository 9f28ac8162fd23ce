// NAME.bin, for a table that is `binary`: its one column lies in the file as it is.
#pragma once

#include "engine/source/files/stored_table.h"
#include "recoflow/table.h"

StoredTable *read_binary_table(RfPool *pool, FileCache *cache, const char *path,
                               const RfFileTable *kind, int n_wanted, const WantedColumn *wanted);
