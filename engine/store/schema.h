// The tables that every results database has. They are a public interface: see docs/database.md.
#pragma once

#include "engine/store/sql.h"

enum { APPLICATION_ID = 0x5265636F /* "Reco" */, FORMAT_VERSION = 1 };

void create_schema(sqlite3 *db);
// Adds the tables that an older database lacks: to "main", or for a reader as empty ones to "temp".
void add_later_tables(sqlite3 *db, const char *schema);
RfNames schema_names(RfPool *pool); // of its tables and indexes, which no output may take

// Tells the query planner that a table keyed on (run, node, event, ...) has few runs and nodes, so
// that it looks rows up by event even when a join leaves those out.
void describe_output_key(RfPool *pool, sqlite3 *db, const char *table, int n_keys);
