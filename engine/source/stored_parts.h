// What the providers of files and of the host's memory share: both have their rows in TableFiles.
#pragma once

#include "engine/source/files/table_file.h"
#include "engine/source/source.h"

// Takes as many parts off the front of the list as have their rows next to each other, and returns
// those rows. They may be none.
FileRows take_adjacent_rows(const Provider *provider, ColumnOfParts *wanted);

// For ProviderKind.
const void *fetch_stored(const Provider *provider, RfPool *pool, const Event *event);
int32_t count_stored_rows(const Provider *provider, const void *part, const RfFileTable *table);
void read_stored_column(const Provider *provider, ColumnOfParts wanted, void *values);
