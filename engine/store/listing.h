// The table `input_files`: the whole input as each run found it. Release 0.1.0 lacks it.
#pragma once

#include "engine/base/record.h"
#include "engine/store/sql.h"

void save_listing(RfPool *pool, sqlite3 *db, int64_t run, Listing listing); // in place of any other
// With the hashes that the table `inputs` has.
Listing load_listing(RfPool *pool, sqlite3 *db, int64_t run);

// How the second differs from the first, or NULL. Files are compared by their hashes where both are
// known, and otherwise by name and size. Their folders do not matter.
const char *listing_difference(RfPool *pool, Listing first, Listing second);
