// A file's hash is that of its slabs' hashes: one thread would fall behind a GPU's appetite.
#include "engine/base/file_hash.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/threads.h"

enum { SLAB_BYTES = 4 << 20, PIECE_BYTES = 64 << 10 };

typedef struct {
  RfPool *pool;
  const char *path;
  const _Atomic bool *stop;
  int threads, file;
  Hash *slabs, whole;
} Hashing;

static bool is_stopped(const Hashing *hashing) { return hashing->stop && *hashing->stop; }

static void hash_slab(void *context, int64_t slab) {
  const Hashing *hashing = context;
  char piece[PIECE_BYTES];
  ssize_t size = is_stopped(hashing) ? 0 : PIECE_BYTES;
  for (int64_t at = 0; at < SLAB_BYTES && size == PIECE_BYTES; at += PIECE_BYTES) {
    size = pread(hashing->file, piece, PIECE_BYTES, slab * SLAB_BYTES + at);
    if (size < 0) rf_fail(RF_FAILED, "%s: %s", hashing->path, strerror(errno));
    if (size > 0) hashing->slabs[slab] = hash_more(hashing->slabs[slab], piece, (size_t)size);
  }
}

static void hash_slabs(void *context) {
  Hashing *hashing = context;
  struct stat about;
  hashing->file = open(hashing->path, O_RDONLY | O_CLOEXEC);
  if (hashing->file < 0 || fstat(hashing->file, &about) != 0)
    rf_fail(RF_USAGE, "%s: %s", hashing->path, strerror(errno));
  const int64_t n_slabs = about.st_size / SLAB_BYTES + 1;
  hashing->slabs = NEW(hashing->pool, Hash, n_slabs);
  parallel_for(hashing->threads, n_slabs, hash_slab, hashing);
  hashing->whole = hash_more((Hash){0}, hashing->slabs, (size_t)n_slabs * sizeof(Hash));
}

bool hash_file(const char *path, int threads, const _Atomic bool *stop, Hash *hash) {
  Hashing hashing = {.pool = rf_pool_new(NULL), .path = path, .stop = stop, .threads = threads};
  RfFailure failure;
  const bool done = rf_attempt(hash_slabs, &hashing, &failure);
  if (hashing.file >= 0) close(hashing.file);
  rf_pool_free(hashing.pool);
  if (!done) rf_fail_again(&failure);
  *hash = hashing.whole;
  return !is_stopped(&hashing);
}
