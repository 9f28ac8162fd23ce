// Where the Arrow files of `--storage columns` lie: DATABASE.columns/RUN/TABLE/N.arrow.
#pragma once

#include "engine/store/layout.h"

const char *run_folder(RfPool *pool, sqlite3 *db, int64_t run); // fails for a database in memory
// The run's layouts must all have been saved.
const char *table_folder(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout);
const char *column_file_path(RfPool *pool, const char *folder, int64_t file);

// Both also cover the folders above it, up to the database's.
void make_table_folder(RfPool *pool, const char *folder);
void sync_table_folder(RfPool *pool, const char *folder);

// Moves away the folders of runs from `first_run` on, which the database does not have, and warns.
// The database must be locked for writing.
void set_strays_aside(RfPool *pool, sqlite3 *db, int64_t first_run);
