// The table `code`: which builds of recoflow and of plug-ins made each run. Release 0.1.0 lacks it.
#pragma once

#include "engine/base/record.h"
#include "engine/store/sql.h"

// Adds those that the run does not have yet.
void add_code(sqlite3 *db, int64_t run, int n_codes, const Code *codes);

// The name of a plug-in of the run that is not among these, byte for byte; NULL if they all are.
const char *changed_plugin(RfPool *pool, sqlite3 *db, int64_t run, int n_codes, const Code *codes);

// Text that is equal for runs with the same plug-ins; NULL if the run's code was not recorded.
const char *plugins_text(RfPool *pool, sqlite3 *db, int64_t run);
