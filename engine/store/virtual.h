// Shows to SQL what is not stored as plain rows.
#pragma once

#include "engine/store/sql.h"

// Hides each table that any run stored packed or as columns behind a virtual one of the same name,
// which has the rows of all runs in the same order. Rows are found by run, node, event and key.
void show_stored_tables(RfPool *pool, sqlite3 *db);

// The same for `counts`, if any run is stored as columns.
void show_all_counts(sqlite3 *db);
