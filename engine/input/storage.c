#include "engine/input/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_OPEN = 32 };

typedef struct {
  const FileStamp *file; // NULL while the slot is free
  int descriptor;
  int readers;
} OpenFile;

struct Storage {
  const char *folder;
  _Atomic int temporary; // its descriptor, or -1
  _Atomic int64_t reserved;
  pthread_mutex_t lock; // guards what follows
  OpenFile open[KEPT_OPEN];
  int next_to_close;
};

const FileStamp *stamp_file(Pool *pool, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0)
    fail(STATUS_USAGE, "%s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    fail(STATUS_USAGE, "%s: not a plain file; a table cannot come from a pipe or a device", path);
  const FileStamp stamp = {text(pool, "%s", path), status.st_size, status.st_mtim};
  return pool_copy(pool, &stamp, sizeof stamp);
}

static void close_storage(void *resource) {
  Storage *storage = resource;
  if (storage->temporary >= 0) close(storage->temporary);
  for (int i = 0; i < KEPT_OPEN; i++)
    if (storage->open[i].file) close(storage->open[i].descriptor);
  pthread_mutex_destroy(&storage->lock);
}

Storage *storage_new(Pool *pool, const char *folder) {
  if (!folder) folder = getenv("TMPDIR");
  Storage *storage = NEW(pool, Storage, 1);
  storage->folder = text(pool, "%s", folder && *folder ? folder : P_tmpdir);
  storage->temporary = -1;
  pthread_mutex_init(&storage->lock, NULL);
  pool_defer(pool, close_storage, storage);
  return storage;
}

static _Noreturn void fail_to_write(const Storage *storage) {
  fail(STATUS_FAILED,
       "%s: cannot write a temporary file: %s; make room there or, for input, set TMPDIR",
       storage->folder, strerror(errno));
}

static int temporary_file(Storage *storage) {
  if (storage->temporary >= 0) return storage->temporary;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/recoflow-XXXXXX", storage->folder);
  const int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor < 0) fail_to_write(storage);
  unlink(path);
  int none = -1;
  if (!atomic_compare_exchange_strong(&storage->temporary, &none, descriptor)) close(descriptor);
  return storage->temporary;
}

int64_t storage_reserve(Storage *storage, int64_t size) {
  return atomic_fetch_add(&storage->reserved, size);
}

void storage_write(Storage *storage, int64_t offset, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t written = pwrite(temporary_file(storage), (const char *)bytes + done, size - done,
                                   offset + (int64_t)done);
    if (written < 0 && errno != EINTR) fail_to_write(storage);
    if (written > 0) done += (size_t)written;
  }
}

int64_t storage_append(Storage *storage, const void *bytes, size_t size) {
  const int64_t offset = storage_reserve(storage, (int64_t)size);
  storage_write(storage, offset, bytes, size);
  return offset;
}

static const char *const changed = "the file changed while it was being read";

// These return what went wrong, or NULL: their callers have a descriptor to give back first.
static const char *read_fully(int descriptor, int64_t offset, char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(descriptor, bytes + done, size - done, offset + (int64_t)done);
    if (got == 0) return changed;
    if (got < 0 && errno != EINTR) return strerror(errno);
    if (got > 0) done += (size_t)got;
  }
  return NULL;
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

static OpenFile *borrow(Storage *storage, const FileStamp *file) {
  OpenFile *found = NULL;
  pthread_mutex_lock(&storage->lock);
  for (int i = 0; i < KEPT_OPEN && !found; i++)
    if (storage->open[i].file == file) found = &storage->open[i];
  if (found) found->readers++;
  pthread_mutex_unlock(&storage->lock);
  return found;
}

static void give_back(Storage *storage, OpenFile *slot) {
  pthread_mutex_lock(&storage->lock);
  slot->readers--;
  pthread_mutex_unlock(&storage->lock);
}

// Keeps a descriptor in place of the oldest, unless that is in use.
static void keep_open(Storage *storage, const FileStamp *file, int descriptor) {
  int spare = descriptor;
  pthread_mutex_lock(&storage->lock);
  OpenFile *slot = &storage->open[storage->next_to_close];
  storage->next_to_close = (storage->next_to_close + 1) % KEPT_OPEN;
  if (slot->readers == 0) {
    spare = slot->file ? slot->descriptor : -1;
    *slot = (OpenFile){file, descriptor, 0};
  }
  pthread_mutex_unlock(&storage->lock);
  if (spare >= 0) close(spare);
}

static const char *read_in_place(Storage *storage, const FileStamp *file, int64_t offset,
                                 void *bytes, size_t size) {
  OpenFile *slot = borrow(storage, file);
  const int descriptor = slot ? slot->descriptor : open(file->path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return strerror(errno);
  const char *problem = read_unchanged(descriptor, file, offset, bytes, size);
  if (slot)
    give_back(storage, slot);
  else
    keep_open(storage, file, descriptor);
  return problem;
}

void storage_read(Storage *storage, const FileStamp *file, int64_t offset, void *bytes,
                  size_t size) {
  const char *problem = file ? read_in_place(storage, file, offset, bytes, size)
                             : read_fully(storage->temporary, offset, bytes, size);
  if (problem) fail(STATUS_FAILED, "%s: %s", file ? file->path : storage->folder, problem);
}
