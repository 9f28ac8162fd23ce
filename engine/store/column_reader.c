#include "engine/store/column_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/order.h"
#include "engine/base/system.h"
#include "engine/store/column_folder.h"

static _Noreturn void cannot_read(const char *path, int error) {
  if (error == ENOENT)
    rf_fail(RF_USAGE, "%s: is missing; keep a database and its folder .columns together", path);
  rf_fail(RF_USAGE, "%s: cannot read: %s", path, strerror(error));
}

void check_file_size(const char *path, int64_t least, int64_t most) {
  struct stat status;
  if (stat(path, &status) != 0) cannot_read(path, errno);
  if (status.st_size < least || status.st_size > most)
    rf_fail(RF_USAGE, "%s: damaged: it has %lld bytes, and the database lists %lld", path,
            (long long)status.st_size, (long long)least);
}

const char *check_column_files(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout) {
  const char *folder = table_folder(pool, db, run, layout);
  RfPool *scratch = rf_pool_new(pool);
  sqlite3_stmt *files = db_prepare(
      scratch, db,
      "SELECT file, bytes FROM column_files WHERE table_name = %Q AND run = %lld AND node = %Q",
      layout->table, run, layout->node);
  while (db_step(files)) {
    const int64_t bytes = sqlite3_column_int64(files, 1); // none while it is being written
    check_file_size(column_file_path(scratch, folder, sqlite3_column_int64(files, 0)), bytes,
                    bytes ? bytes : INT64_MAX);
  }
  rf_pool_free(scratch);
  return folder;
}

ArrowBlock block_in_row(sqlite3_stmt *row) {
  return (ArrowBlock){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                      sqlite3_column_int64(row, 3), (uint64_t)sqlite3_column_int64(row, 4)};
}

// False if the file ends before.
static bool read_bytes(const char *path, char *to, ArrowBlock block) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) cannot_read(path, errno);
  const int64_t done = read_at(file, block.start, to, (size_t)block.bytes);
  const int error = errno;
  close(file);
  if (done < 0) cannot_read(path, error);
  return done == block.bytes;
}

static int by_event(const void *first, const void *second) {
  const EventRows *a = first, *b = second;
  return COMPARED(a->event, b->event);
}

static void find_events(LoadedBlock *loaded) {
  const int64_t *events = (const int64_t *)(loaded->bytes + loaded->places[0]);
  for (int64_t first = 0, end = 0; first < loaded->block.n_rows; first = end) {
    while (end < loaded->block.n_rows && events[end] == events[first]) end++;
    *APPEND(loaded->pool, loaded->events, loaded->n_events) =
        (EventRows){events[first], first, end - first};
  }
  if (loaded->events) qsort(loaded->events, (size_t)loaded->n_events, sizeof(EventRows), by_event);
}

void load_block(LoadedBlock *loaded, const char *folder, const Layout *layout, sqlite3_stmt *row) {
  const int64_t file = sqlite3_column_int64(row, 0);
  const ArrowBlock block = block_in_row(row);
  if (loaded->folder == folder && loaded->file == file && loaded->block.start == block.start)
    return;
  RfPool *pool = loaded->pool;
  *loaded = (LoadedBlock){pool, .file = file, .block = block};
  rf_pool_clear(pool);
  const char *path = column_file_path(pool, folder, file);
  loaded->places = NEW(pool, size_t, 1 + layout->n_fields);
  const bool fits = block.start >= 0 && block.n_rows > 0 && block.n_rows <= UINT32_MAX &&
                    (int64_t)arrow_places(layout, block.n_rows, loaded->places) == block.bytes;
  if (!fits)
    rf_fail(RF_USAGE, "%s: damaged: column_blocks does not describe its block at byte %lld", path,
            (long long)block.start);
  loaded->bytes = NEW(pool, char, block.bytes);
  if (!read_bytes(path, loaded->bytes, block))
    rf_fail(RF_USAGE, "%s: damaged: it ends within the block at byte %lld", path,
            (long long)block.start);
  if (block_hash(loaded->bytes, (size_t)block.bytes) != block.hash)
    rf_fail(RF_USAGE, "%s: damaged: the block at byte %lld is not what was written", path,
            (long long)block.start);
  find_events(loaded);
  loaded->folder = folder;
}

EventRows rows_in_block(const LoadedBlock *loaded, int64_t event) {
  const EventRows none = {.event = event};
  const EventRows *found =
      bsearch(&none, loaded->events, (size_t)loaded->n_events, sizeof none, by_event);
  return found ? *found : none;
}
