#include "engine/source/files/file_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/system.h"

enum { KEPT_OPEN = 32 };

// Linux lets one thread at a time write to a file, so much data is spread over several. The high
// bits of an offset say which.
enum { MAX_TEMPORARIES = 8, OFFSET_BITS = 56, SPREAD_FROM = 16 << 20 };

typedef struct {
  _Atomic int descriptor; // or -1
  _Atomic int64_t reserved;
} Temporary;

typedef struct {
  const FileStamp *file; // NULL while the slot is free
  int descriptor;
  _Atomic int readers; // rises only under the lock
} OpenFile;

struct FileCache {
  const char *folder;
  bool in_memory;
  Crew *crew;
  unsigned n_temporaries;
  _Atomic unsigned turn;
  Temporary temporaries[MAX_TEMPORARIES];
  pthread_mutex_t lock; // guards what follows
  OpenFile open[KEPT_OPEN];
  int next_to_close;
};

const FileStamp *stamp_file(RfPool *pool, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0)
    rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    rf_fail(RF_USAGE, "%s: not a plain file; a table cannot come from a pipe or a device", path);
  const FileStamp stamp = {rf_text(pool, "%s", path), status.st_size, status.st_mtim};
  return rf_pool_copy(pool, &stamp, sizeof stamp);
}

static void close_cache(void *resource) {
  FileCache *cache = resource;
  for (int i = 0; i < MAX_TEMPORARIES; i++)
    if (cache->temporaries[i].descriptor >= 0) close(cache->temporaries[i].descriptor);
  for (int i = 0; i < KEPT_OPEN; i++)
    if (cache->open[i].file) close(cache->open[i].descriptor);
  pthread_mutex_destroy(&cache->lock);
}

static FileCache *new_cache(RfPool *pool, const char *folder, int threads) {
  FileCache *cache = NEW(pool, FileCache, 1);
  cache->folder = rf_text(pool, "%s", folder ? folder : temporary_folder());
  cache->n_temporaries = threads < MAX_TEMPORARIES ? (unsigned)threads : MAX_TEMPORARIES;
  for (int i = 0; i < MAX_TEMPORARIES; i++) cache->temporaries[i].descriptor = -1;
  pthread_mutex_init(&cache->lock, NULL);
  rf_pool_defer(pool, close_cache, cache);
  cache->crew = crew_new(pool, threads);
  return cache;
}

FileCache *cache_new(RfPool *pool, const char *folder) { return new_cache(pool, folder, 1); }
FileCache *cache_with_threads(RfPool *pool, int threads) { return new_cache(pool, NULL, threads); }
Crew *cache_crew(const FileCache *cache) { return cache->crew; }

FileCache *cache_in_memory(RfPool *pool) {
  FileCache *cache = cache_new(pool, "memory");
  cache->in_memory = true;
  return cache;
}

static _Noreturn void fail_to_write(const FileCache *cache) {
  rf_fail(RF_FAILED,
          "%s: cannot write a temporary file: %s; make room there or, for input, set TMPDIR",
          cache->folder, strerror(errno));
}

static int64_t within_temporary(int64_t offset) {
  return offset & (((int64_t)1 << OFFSET_BITS) - 1);
}

static int temporary_file(FileCache *cache, int64_t offset) {
  _Atomic int *kept = &cache->temporaries[offset >> OFFSET_BITS].descriptor;
  if (*kept >= 0) return *kept;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/recoflow-XXXXXX", cache->folder);
  const int descriptor =
      cache->in_memory ? memfd_create("recoflow", MFD_CLOEXEC) : mkostemp(path, O_CLOEXEC);
  if (descriptor < 0) fail_to_write(cache);
  if (!cache->in_memory) unlink(path);
  int none = -1;
  if (!atomic_compare_exchange_strong(kept, &none, descriptor)) close(descriptor);
  return *kept;
}

int64_t cache_reserve(FileCache *cache, int64_t size) {
  const bool spread =
      cache->n_temporaries > 1 && size > SPREAD_FROM - cache->temporaries[0].reserved;
  const int64_t file = spread ? cache->turn++ % cache->n_temporaries : 0;
  return file << OFFSET_BITS | atomic_fetch_add(&cache->temporaries[file].reserved, size);
}

void cache_write(FileCache *cache, int64_t offset, const void *bytes, size_t size) {
  if (size && !write_at(temporary_file(cache, offset), within_temporary(offset), bytes, size))
    fail_to_write(cache);
}

int64_t cache_append(FileCache *cache, const void *bytes, size_t size) {
  const int64_t offset = cache_reserve(cache, (int64_t)size);
  cache_write(cache, offset, bytes, size);
  return offset;
}

static const char *const changed = "the file changed while it was being read";

// These return what went wrong, or NULL: their callers have a descriptor to give back first.
static const char *read_fully(int descriptor, int64_t offset, char *bytes, size_t size) {
  const int64_t got = read_at(descriptor, offset, bytes, size);
  if (got < 0) return strerror(errno);
  return (size_t)got < size ? changed : NULL;
}

static const char *read_unchanged(int descriptor, const FileStamp *file, int64_t offset,
                                  void *bytes, size_t size) {
  const char *problem = read_fully(descriptor, offset, bytes, size);
  if (problem) return problem;
  struct stat now;
  if (fstat(descriptor, &now) != 0) return strerror(errno);
  const bool same = now.st_size == file->size && now.st_mtim.tv_sec == file->modified.tv_sec &&
                    now.st_mtim.tv_nsec == file->modified.tv_nsec;
  return same ? NULL : changed;
}

static OpenFile *borrow(FileCache *cache, const FileStamp *file) {
  OpenFile *found = NULL;
  pthread_mutex_lock(&cache->lock);
  for (int i = 0; i < KEPT_OPEN && !found; i++)
    if (cache->open[i].file == file) found = &cache->open[i];
  if (found) found->readers++;
  pthread_mutex_unlock(&cache->lock);
  return found;
}

// Keeps a descriptor in place of the oldest, unless that is in use.
static void keep_open(FileCache *cache, const FileStamp *file, int descriptor) {
  int spare = descriptor;
  pthread_mutex_lock(&cache->lock);
  OpenFile *slot = &cache->open[cache->next_to_close];
  cache->next_to_close = (cache->next_to_close + 1) % KEPT_OPEN;
  if (slot->readers == 0) {
    spare = slot->file ? slot->descriptor : -1;
    *slot = (OpenFile){file, descriptor, 0};
  }
  pthread_mutex_unlock(&cache->lock);
  if (spare >= 0) close(spare);
}

static const char *read_in_place(FileCache *cache, const FileStamp *file, int64_t offset,
                                 void *bytes, size_t size) {
  OpenFile *slot = borrow(cache, file);
  const int descriptor = slot ? slot->descriptor : open(file->path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return strerror(errno);
  const char *problem = read_unchanged(descriptor, file, offset, bytes, size);
  if (slot)
    slot->readers--;
  else
    keep_open(cache, file, descriptor);
  return problem;
}

void cache_read(FileCache *cache, const FileStamp *file, int64_t offset, void *bytes, size_t size) {
  const char *problem = file ? read_in_place(cache, file, offset, bytes, size)
                             : read_fully(cache->temporaries[offset >> OFFSET_BITS].descriptor,
                                          within_temporary(offset), bytes, size);
  if (problem) rf_fail(RF_FAILED, "%s: %s", file ? file->path : cache->folder, problem);
}
