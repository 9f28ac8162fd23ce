#include "engine/store/warnings.h"

void create_warnings_table(sqlite3 *db) {
  db_execute(db, "CREATE TABLE IF NOT EXISTS warnings(\n"
                 "  run INTEGER, node TEXT, -- '' if it is not about one\n"
                 "  message TEXT,\n"
                 "  PRIMARY KEY(run, node, message)) WITHOUT ROWID");
}

void show_warnings_table(sqlite3 *db) {
  if (!db_integer(db, "SELECT 1 FROM sqlite_master WHERE name = 'warnings'"))
    db_execute(db, "CREATE TEMP VIEW warnings(run, node, message) AS SELECT 0, '', '' WHERE false");
}

void store_warning(sqlite3 *db, int64_t run, const char *node, const char *message) {
  db_execute(db, "INSERT OR IGNORE INTO warnings VALUES(%lld, %Q, %Q)", run, node ? node : "",
             message);
}
