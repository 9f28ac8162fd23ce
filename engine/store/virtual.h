// Shows packed rows to SQL.
#pragma once

#include "engine/store/sql.h"

// Hides each table that any run stored packed behind a virtual one of the same name, which has the
// rows of all runs, packed or plain, in the same order. Rows are found by run, node, event and key.
void show_packed_tables(RfPool *pool, sqlite3 *db);
