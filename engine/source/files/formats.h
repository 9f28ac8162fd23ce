// The formats that a table's file may have, and the reader of each.
#pragma once

#include "engine/source/files/stored_table.h"

// The endings of such files' names: ".csv" and so on.
RfNames format_endings(RfPool *pool);
// The one that this name has, or NULL.
const char *format_ending(const char *name);

// Fails, naming the place, if the file is damaged or lacks a required column.
StoredTable *read_table_file(RfPool *pool, FileCache *cache, const char *path, int n_wanted,
                             const WantedColumn *wanted);
