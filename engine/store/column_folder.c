#include "engine/store/column_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/base/system.h"

// NULL in memory. Links are resolved, so every name of a database leads to the same folder.
static const char *columns_folder(RfPool *pool, sqlite3 *db) {
  const char *database = sqlite3_db_filename(db, "main");
  return database && *database ? rf_text(pool, "%s.columns", database) : NULL;
}

const char *run_folder(RfPool *pool, sqlite3 *db, int64_t run) {
  const char *folder = columns_folder(pool, db);
  if (!folder)
    rf_fail(RF_USAGE, "--storage columns keeps files beside the database, and this one is in "
                      "memory; name a file, or use --storage packed");
  return rf_text(pool, "%s/%lld", folder, (long long)run);
}

const char *table_folder(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout) {
  return rf_text(pool, "%s/%s", run_folder(pool, db, run), output_name(pool, db, run, layout));
}

const char *column_file_path(RfPool *pool, const char *folder, int64_t file) {
  return rf_text(pool, "%s/%lld.arrow", folder, (long long)file);
}

static const char *above(RfPool *pool, const char *folder, int levels) {
  return levels ? above(pool, parent_folder(pool, folder), levels - 1) : folder;
}

// False if it was there.
static bool make_folder(const char *path) {
  if (mkdir(path, 0777) == 0) return true;
  if (errno != EEXIST)
    rf_fail(RF_FAILED, "%s: cannot create the folder: %s", path, strerror(errno));
  return false;
}

void make_table_folder(RfPool *pool, const char *folder) {
  for (int levels = 2; levels >= 0; levels--) make_folder(above(pool, folder, levels));
}

// Some folders may not be read, and some file systems cannot sync one.
static void sync_folder(const char *path) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int error = folder < 0 || fsync(folder) != 0 ? errno : 0;
  if (folder >= 0) close(folder);
  if (error && error != EACCES && error != EINVAL)
    rf_fail(RF_FAILED, "%s: cannot sync the folder: %s", path, strerror(error));
}

void sync_table_folder(RfPool *pool, const char *folder) {
  for (int levels = 0; levels <= 3; levels++) sync_folder(above(pool, folder, levels));
}

static const char *make_aside(RfPool *pool, sqlite3 *db) {
  for (int number = 1;; number++) {
    const char *path = rf_text(pool, "%s.aside-%d", sqlite3_db_filename(db, "main"), number);
    if (make_folder(path)) return path;
  }
}

void set_strays_aside(RfPool *pool, sqlite3 *db, int64_t first_run) {
  const char *folder = columns_folder(pool, db), *aside = NULL;
  if (!folder || !is_folder(folder)) return;
  const RfNames names = list_folder(pool, folder, "");
  for (int i = 0; i < names.count; i++) {
    char *end;
    if (strtoll(names.items[i], &end, 10) < first_run || *end) continue;
    if (!aside) aside = make_aside(pool, db);
    const char *stray = rf_text(pool, "%s/%s", folder, names.items[i]);
    if (rename(stray, rf_text(pool, "%s/%s", aside, names.items[i])) != 0)
      rf_fail(RF_FAILED, "%s: is of no run in the database, and cannot be moved to %s: %s; move it",
              stray, aside, strerror(errno));
  }
  if (!aside) return;
  sync_folder(aside);
  sync_folder(folder);
  warning("%s had files of runs that the database does not have; they are now in %s", folder,
          aside);
}
