#include "engine/store/listing.h"

#include <string.h>

void save_listing(RfPool *pool, sqlite3 *db, int64_t run, Listing listing) {
  db_execute(db, "DELETE FROM input_files WHERE run = %lld", run);
  sqlite3_stmt *insert = db_prepare(pool, db, "INSERT INTO input_files VALUES(%lld, ?, ?, ?)", run);
  for (int i = 0; i < listing.count; i++)
    DB_RUN(insert, SQL_INT(i), SQL_TEXT(listing.files[i].path), SQL_INT(listing.files[i].bytes));
}

Listing load_listing(RfPool *pool, sqlite3 *db, int64_t run) {
  sqlite3_stmt *rows = db_prepare(pool, db,
                                  "SELECT path, bytes, hash FROM input_files LEFT JOIN inputs"
                                  " USING (run, path) WHERE run = %lld ORDER BY position",
                                  run);
  Listing listing = {0};
  while (db_step(rows))
    *APPEND(pool, listing.files, listing.count) =
        (ListedFile){db_column_copy(pool, rows, 0), sqlite3_column_int64(rows, 1),
                     db_column(rows, 2) ? db_column_copy(pool, rows, 2) : NULL};
  return listing;
}

static bool same_name(const ListedFile *a, const ListedFile *b) {
  return rf_same_text(basename(a->path), basename(b->path));
}

static bool same_content(const ListedFile *a, const ListedFile *b) {
  if (a->bytes != b->bytes) return false;
  return a->hash && b->hash ? rf_same_text(a->hash, b->hash) : same_name(a, b);
}

const char *listing_difference(RfPool *pool, Listing first, Listing second) {
  int at = 0;
  while (at < first.count && at < second.count && same_content(&first.files[at], &second.files[at]))
    at++;
  if (at == first.count && at == second.count) return NULL;
  if (at < first.count && at < second.count && same_name(&first.files[at], &second.files[at]))
    return rf_text(pool, "%s has changed", second.files[at].path);
  if (second.count > first.count) return rf_text(pool, "%s is new", second.files[at].path);
  if (second.count < first.count) return rf_text(pool, "%s is gone", first.files[at].path);
  return rf_text(pool, "%s is in the place of %s", second.files[at].path, first.files[at].path);
}
