// The table `warnings`: what the user was told about each run. Release 0.1.0 lacks it.
#pragma once

#include "engine/store/sql.h"

void create_warnings_table(sqlite3 *db); // unless it is there
// For a reader: where the file lacks the table, shows an empty one.
void show_warnings_table(sqlite3 *db);

// Does nothing if the run has it already.
void store_warning(sqlite3 *db, int64_t run, const char *node, const char *message);
