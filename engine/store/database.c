#include "engine/store/database.h"
#include "engine/base/log.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "engine/store/schema.h"
#include "engine/store/virtual.h"

#define SQLITE_MAGIC "SQLite format 3"

// SQLite locks bytes near 2^30. Ours are the turnstile and, after it, one for each run.
#define TURNSTILE_BYTE ((off_t)1 << 32)

#define WRITEBACK_SECONDS 0.01

enum { POLL_MICROSECONDS = 2000, PATIENCE_SECONDS = 3, CACHE_PAGES = 256, STREAMING_PAGES = 32 };

static void close_file(void *database) { close(((Database *)database)->file); }
static void close_connection(void *db) { sqlite3_close_v2(db); }

// Sleeps a moment, and says once why if the wait grows long. Never gives up.
static int wait_for_others(void *context, int times_called) {
  Database *database = context;
  if (times_called == 0) database->began_waiting = seconds_now();
  if (!database->said_waiting && seconds_now() - database->began_waiting > PATIENCE_SECONDS) {
    notice("%s: waiting for another program that is using this database", database->path);
    database->said_waiting = true;
  }
  usleep(POLL_MICROSECONDS);
  return 1;
}

// These locks belong to the open file, so they end with the process, however it ends.
static bool try_lock(const Database *database, off_t byte, short type) {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (fcntl(database->file, F_OFD_SETLK, &lock) == 0) return true;
  if (errno == EAGAIN || errno == EACCES || errno == EINTR) return false;
  rf_fail(RF_FAILED, "%s: cannot lock: %s; keep the database on a file system with locks",
          database->path, strerror(errno));
}

// Reads the header ourselves, since SQLite would recover another program's journal on opening.
static void refuse_foreign_file(const Database *database) {
  struct {
    char magic[16];
    uint32_t before[11], user_version, between, application_id; // big-endian
  } header = {0};
  const ssize_t size = pread(database->file, &header, sizeof header, 0);
  if (size < 0) rf_fail(RF_USAGE, "%s: %s", database->path, strerror(errno));
  if (size == 0) return;
  if (memcmp(header.magic, SQLITE_MAGIC, sizeof header.magic) != 0 ||
      ntohl(header.application_id) != APPLICATION_ID)
    rf_fail(RF_USAGE, "%s: not a recoflow database; it is left as it is", database->path);
  if (ntohl(header.user_version) > FORMAT_VERSION)
    rf_fail(RF_USAGE, "%s: has format %u, newer than this program's %d; use a newer recoflow",
            database->path, ntohl(header.user_version), FORMAT_VERSION);
}

// Always for writing, if the file allows it: only then can a killed run's journal be recovered.
static Database *open_database(RfPool *pool, const char *path, int file_flags) {
  Database *database = NEW(pool, Database, 1);
  database->path = rf_text(pool, "%s", path);
  database->file = open(path, file_flags | O_CLOEXEC | O_NONBLOCK, 0666);
  if (database->file < 0) rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  rf_pool_defer(pool, close_file, database);
  struct stat status;
  if (fstat(database->file, &status) != 0 || !S_ISREG(status.st_mode))
    rf_fail(RF_USAGE, "%s: not a file, so it cannot be a database", path);
  refuse_foreign_file(database);

  // An absolute path is never taken for a URI or for ":memory:".
  const int code = sqlite3_open_v2(absolute_path(pool, path), &database->db,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
  rf_pool_defer(pool, close_connection, database->db);
  if (code != SQLITE_OK) rf_fail(RF_FAILED, "%s: %s", path, sqlite3_errstr(code));
  sqlite3_busy_handler(database->db, wait_for_others, database);
  db_execute(database->db, "PRAGMA trusted_schema = OFF; PRAGMA cache_size = %d", CACHE_PAGES);
  return database;
}

sqlite3 *database_read(RfPool *pool, const char *path) {
  sqlite3 *db = open_database(pool, path, O_RDONLY)->db;
  if (!db_integer(db, "PRAGMA user_version")) rf_fail(RF_USAGE, "%s: holds no runs yet", path);
  show_packed_tables(pool, db);
  db_execute(db, "PRAGMA query_only = ON");
  return db;
}

Database *database_write(RfPool *pool, const char *path) {
  make_parent_folders(pool, path);
  Database *database = open_database(pool, path, O_RDWR | O_CREAT);
  db_execute(database->db, "PRAGMA page_size = 65536; PRAGMA secure_delete = OFF");
  database_begin(database);
  if (!db_integer(database->db, "PRAGMA user_version")) create_schema(database->db);
  database_commit(database);
  return database;
}

// A writer waits for the database inside the turnstile, so one that has just committed cannot
// overtake it.
void database_begin(Database *database) {
  if (!sqlite3_get_autocommit(database->db)) return;
  for (int tries = 0; !try_lock(database, TURNSTILE_BYTE, F_WRLCK); tries = 1)
    wait_for_others(database, tries);
  const int code = sqlite3_exec(database->db, "BEGIN IMMEDIATE", NULL, NULL, NULL);
  try_lock(database, TURNSTILE_BYTE, F_UNLCK);
  if (code != SQLITE_OK) db_fail(database->db);
}

void database_expect_blocks(Database *database, bool expected) {
  db_execute(database->db, "PRAGMA cache_size = %d", expected ? STREAMING_PAGES : CACHE_PAGES);
}

void database_start_writeback(Database *database) {
  if (seconds_now() - database->began_writeback < WRITEBACK_SECONDS) return;
  database->began_writeback = seconds_now();
  sync_file_range(database->file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void database_commit(Database *database) {
  if (!sqlite3_get_autocommit(database->db)) db_execute(database->db, "COMMIT");
}

void database_undo(Database *database) {
  if (!sqlite3_get_autocommit(database->db)) db_execute(database->db, "ROLLBACK");
}

bool database_claim_run(Database *database, int64_t run) {
  return try_lock(database, TURNSTILE_BYTE + run, F_WRLCK);
}

int64_t find_run(RfPool *pool, sqlite3 *db, const char *name) {
  const char *path = sqlite3_db_filename(db, "main");
  const int64_t last = db_integer(db, "SELECT max(run) FROM runs");
  if (!last) rf_fail(RF_USAGE, "%s: holds no runs yet", path);
  if (!name || rf_same_text(name, "last")) return last;
  int64_t run = db_integer(db, "SELECT run FROM runs WHERE CAST(run AS TEXT) = %Q", name);
  if (!run) run = db_integer(db, "SELECT max(run) FROM runs WHERE label = %Q", name);
  if (run) return run;
  const RfNames labels = db_names(pool, db, "SELECT DISTINCT label FROM runs");
  rf_fail(RF_USAGE, "%s: no run '%s'; give a number up to %lld or `last`%s%s", path, name,
          (long long)last, labels.count ? ", or a label: " : "",
          labels.count ? rf_suggest(pool, name, labels) : "");
}

// Paths and labels may both hold colons, so the path is the longest beginning that is a file.
StoredRun open_run_beside(RfPool *pool, const char *reference, const Database *written) {
  char *path = rf_text(pool, "%s", reference);
  const char *name = NULL;
  for (char *colon; !is_file(path) && (colon = strrchr(path, ':'));) {
    *colon = '\0';
    name = reference + (colon - path) + 1;
  }
  sqlite3 *db = written && same_file(path, written->path) ? written->db : database_read(pool, path);
  return (StoredRun){db, path, find_run(pool, db, name)};
}

StoredRun open_run(RfPool *pool, const char *reference) {
  return open_run_beside(pool, reference, NULL);
}

bool is_database(RfPool *pool, const char *path) {
  (void)pool;
  char magic[sizeof SQLITE_MAGIC] = "";
  struct stat status;
  FILE *old = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
  const bool found =
      old && fread(magic, sizeof magic, 1, old) && memcmp(magic, SQLITE_MAGIC, sizeof magic) == 0;
  if (old) fclose(old);
  return found;
}
