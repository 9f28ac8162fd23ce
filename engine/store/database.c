#include "engine/store/database.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/store/column_folder.h"
#include "engine/store/schema.h"
#include "engine/store/virtual.h"

#define SQLITE_MAGIC "SQLite format 3"

// SQLite locks bytes near 2^30. Ours are the turnstile and, after it, one for each run.
#define TURNSTILE_BYTE ((off_t)1 << 32)

#define WRITEBACK_SECONDS 0.01

// A transaction that outgrows the cache keeps readers out until it ends, and the next follows at
// once. SQLite's readers try every 100 ms, so a busy writer leaves them a longer opening now and
// then.
enum { LONGEST_LOCK_SECONDS = 2, OPENING_MICROSECONDS = 120000 };

enum {
  POLL_MICROSECONDS = 2000,
  PATIENCE_SECONDS = 3,
  GRACE_SECONDS = 2,
  CACHE_PAGES = 256,
  STREAMING_PAGES = 32
};

#define MEMORY_START "file:recoflow-"
#define MEMORY_END "?mode=memory&cache=shared"

bool is_in_memory(const char *path) {
  return strncmp(path, MEMORY_START, strlen(MEMORY_START)) == 0 && rf_ends_with(path, MEMORY_END);
}

// Sleeps a moment, and says once why if the wait grows long. Only a cancelled run gives up, after
// a grace that lets it take its turn among other writers.
static int wait_for_others(void *context, int times_called) {
  Database *database = context;
  if (times_called == 0) database->began_waiting = seconds_now();
  if (!database->said_waiting && seconds_now() - database->began_waiting > PATIENCE_SECONDS) {
    notice("%s: waiting for another program that is using this database", database->path);
    database->said_waiting = true;
  }
  database->gave_up |= database->cancelled && *database->cancelled &&
                       seconds_now() - database->began_waiting > GRACE_SECONDS;
  usleep(POLL_MICROSECONDS);
  return !database->gave_up;
}

// These locks belong to the open file, so they end with the process, however it ends.
static bool try_lock(const Database *database, off_t byte, short type) {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (database->file < 0 || fcntl(database->file, F_OFD_SETLK, &lock) == 0) return true;
  if (errno == EAGAIN || errno == EACCES || errno == EINTR) return false;
  rf_fail(RF_FAILED, "%s: cannot lock: %s; keep the database on a file system with locks",
          database->path, strerror(errno));
}

// SQLite may keep the descriptor open for another connection's sake, and our locks with it.
static void release_locks(void *database) {
  struct flock all = {.l_type = F_UNLCK, .l_whence = SEEK_SET, .l_start = TURNSTILE_BYTE};
  fcntl(((Database *)database)->file, F_OFD_SETLK, &all);
}

// Closing any descriptor of a file drops the locks of all the process's connections to it. SQLite
// delays its own until that is harmless, so we borrow the connection's and never open another.
static int descriptor_of(sqlite3 *db, const char *path) {
  const struct {
    sqlite3_file base;
    void *vfs, *inode;
    int descriptor;
  } *file = NULL; // how SQLite's unixFile begins
  sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
  struct stat ours, named;
  if (!file || fstat(file->descriptor, &ours) != 0 || stat(path, &named) != 0 ||
      ours.st_dev != named.st_dev || ours.st_ino != named.st_ino)
    rf_fail(RF_FAILED, "%s: was replaced as it was opened, or SQLite %s cannot be used", path,
            sqlite3_libversion());
  return file->descriptor;
}

// This takes no lock and recovers no journal. An absolute path is never taken for a URI or for
// ":memory:".
static int connect_to(RfPool *pool, const char *path, int flags, sqlite3 **db) {
  const int code = sqlite3_open_v2(absolute_path(pool, path), db,
                                   flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, "unix");
  db_close_with(pool, *db);
  return code;
}

typedef struct {
  char magic[sizeof SQLITE_MAGIC];
  uint32_t before[11], user_version, between, application_id; // big-endian
} Header;

// Reads the header ourselves, since SQLite would recover another program's journal on reading.
static void refuse_foreign_file(const Database *database) {
  Header header = {0};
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

static void require_file(const char *path, int rights) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, rights) != 0)
    rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  if (S_ISDIR(status.st_mode) && rights & W_OK) rf_fail(RF_USAGE, "%s: %s", path, strerror(EISDIR));
  if (!S_ISREG(status.st_mode))
    rf_fail(RF_USAGE, "%s: not a file, so it cannot be a database", path);
}

// Always for writing, if the file allows it: only then can a killed run's journal be recovered.
static Database *open_database(RfPool *pool, const char *path, int rights) {
  const bool is_on_disk = !is_in_memory(path);
  if (is_on_disk) require_file(path, rights);
  Database *database = NEW(pool, Database, 1);
  database->path = rf_text(pool, "%s", path);
  const int code = connect_to(pool, path, SQLITE_OPEN_READWRITE, &database->db);
  if (code != SQLITE_OK) rf_fail(RF_FAILED, "%s: %s", path, sqlite3_errstr(code));
  database->file = is_on_disk ? descriptor_of(database->db, path) : -1;
  if (is_on_disk) {
    rf_pool_defer(pool, release_locks, database);
    refuse_foreign_file(database);
  }
  sqlite3_busy_handler(database->db, wait_for_others, database);
  db_add_maths(database->db);
  db_execute(database->db, "PRAGMA trusted_schema = OFF; PRAGMA cache_size = %d", CACHE_PAGES);
  return database;
}

sqlite3 *database_read(RfPool *pool, const char *path) {
  sqlite3 *db = open_database(pool, path, R_OK)->db;
  if (!db_integer(db, "PRAGMA user_version")) rf_fail(RF_USAGE, "%s: holds no runs yet", path);
  add_later_tables(db, "temp");
  show_stored_tables(pool, db);
  show_all_counts(db);
  db_execute(db, "PRAGMA query_only = ON");
  return db;
}

// Without opening it, unless the path is a link to a file that is yet to be made.
static void create_if_missing(const char *path) {
  if (access(path, F_OK) == 0 || mknod(path, S_IFREG | 0666, 0) == 0 || is_file(path)) return;
  const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  close(file);
}

Database *database_write(RfPool *pool, const char *path) {
  make_parent_folders(pool, path);
  if (!is_in_memory(path)) create_if_missing(path);
  Database *database = open_database(pool, path, R_OK | W_OK);
  db_execute(database->db, "PRAGMA page_size = 65536; PRAGMA secure_delete = OFF");
  database_begin(database);
  if (!db_integer(database->db, "PRAGMA user_version")) create_schema(database->db);
  add_later_tables(database->db, "main");
  set_strays_aside(pool, database->db, db_integer(database->db, "SELECT max(run) FROM runs") + 1);
  database_commit(database);
  return database;
}

const char *database_in_memory(RfPool *pool) {
  const char *name =
      rf_text(pool, MEMORY_START "%p-%.0f" MEMORY_END, (void *)pool, 1e9 * seconds_now());
  database_write(pool, name);
  return name;
}

static void check_locked(const Database *database, int code) {
  if (code == SQLITE_BUSY && database->gave_up)
    rf_fail(RF_FAILED,
            "%s: interrupted while waiting for another program that is using this database; the "
            "same command with --resume finishes the run",
            database->path);
  if (code != SQLITE_OK) db_fail(database->db);
}

// A writer waits for the database inside the turnstile, so one that has just committed cannot
// overtake it.
void database_begin(Database *database) {
  if (!sqlite3_get_autocommit(database->db)) return;
  for (int tries = 0; !try_lock(database, TURNSTILE_BYTE, F_WRLCK); tries = 1)
    if (!wait_for_others(database, tries)) check_locked(database, SQLITE_BUSY);
  const int code = sqlite3_exec(database->db, "BEGIN IMMEDIATE", NULL, NULL, NULL);
  try_lock(database, TURNSTILE_BYTE, F_UNLCK);
  check_locked(database, code);
  if (database->locked_s > LONGEST_LOCK_SECONDS) {
    usleep(OPENING_MICROSECONDS);
    database->locked_s = 0;
  }
  database->began_transaction = seconds_now();
}

void database_expect_blocks(Database *database, bool expected) {
  db_execute(database->db, "PRAGMA cache_size = %d", expected ? STREAMING_PAGES : CACHE_PAGES);
}

void database_start_writeback(Database *database) {
  if (database->file < 0 || seconds_now() - database->began_writeback < WRITEBACK_SECONDS) return;
  database->began_writeback = seconds_now();
  sync_file_range(database->file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void database_commit(Database *database) {
  if (sqlite3_get_autocommit(database->db)) return;
  check_locked(database, sqlite3_exec(database->db, "COMMIT", NULL, NULL, NULL));
  int n_spilled, unused;
  sqlite3_db_status(database->db, SQLITE_DBSTATUS_CACHE_SPILL, &n_spilled, &unused, true);
  if (n_spilled) database->locked_s += seconds_now() - database->began_transaction;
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
  int64_t run =
      db_integer(db, "SELECT run FROM runs WHERE run = %Q AND CAST(run AS TEXT) = %Q", name, name);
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
  for (char *colon; !is_file(path) && !is_in_memory(path) && (colon = strrchr(path, ':'));) {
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
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  RfPool *scratch = rf_pool_new(pool);
  sqlite3 *db;
  Header header;
  const bool found =
      connect_to(scratch, path, SQLITE_OPEN_READONLY, &db) == SQLITE_OK &&
      pread(descriptor_of(db, path), &header, sizeof header, 0) >= (ssize_t)sizeof header.magic &&
      memcmp(header.magic, SQLITE_MAGIC, sizeof header.magic) == 0;
  rf_pool_free(scratch);
  return found;
}
