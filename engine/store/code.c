#include "engine/store/code.h"

#define IS_PLUGIN "name <> 'recoflow'"

void add_code(sqlite3 *db, int64_t run, int n_codes, const Code *codes) {
  for (int i = 0; i < n_codes; i++)
    db_execute(db, "INSERT OR IGNORE INTO code VALUES(%lld, %Q, %Q, %Q)", run, codes[i].name,
               codes[i].version, codes[i].hash);
}

const char *changed_plugin(RfPool *pool, sqlite3 *db, int64_t run, int n_codes, const Code *codes) {
  sqlite3_stmt *recorded =
      db_prepare(pool, db, "SELECT name, hash FROM code WHERE run = %lld AND " IS_PLUGIN, run);
  const char *changed = NULL;
  while (db_step(recorded)) {
    bool found = false;
    for (int i = 0; i < n_codes; i++) found |= rf_same_text(codes[i].hash, db_column(recorded, 1));
    if (!found && !changed) changed = db_column_copy(pool, recorded, 0);
  }
  return changed;
}

const char *plugins_text(RfPool *pool, sqlite3 *db, int64_t run) {
  return db_text(pool, db,
                 "SELECT coalesce(group_concat(hash) FILTER (WHERE " IS_PLUGIN "), '')"
                 " FROM code WHERE run = %lld GROUP BY run",
                 run);
}
