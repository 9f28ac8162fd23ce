// Geometry and conditions that the user gives: tables from the host's memory, or else files.
#pragma once

#include "engine/source/feed.h"

// These are a ProviderKind's static_table() and static_place().
bool find_geometry_table(const Provider *provider, const RfFileTable *table, RfTable *found);
const char *geometry_table_place(const Provider *provider, const RfFileTable *table, int64_t row);

// Fails if a later batch has one of the tables that were read before the first event.
void refuse_pushed_geometry(const Feed *feed, GivenTables batch);
