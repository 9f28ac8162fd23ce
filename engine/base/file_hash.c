// A file's hash is that of its slabs' hashes: one thread would fall behind a GPU's appetite.
#include "engine/base/file_hash.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recoflow/fail.h"

enum { SLAB_BYTES = 4 << 20, PIECE_BYTES = 64 << 10, MAX_HELPERS = 3 };

typedef struct {
  int file;
  const _Atomic bool *stop;
  int64_t n_slabs;
  Hash *slabs;
  _Atomic int64_t n_taken;
  atomic_int error;
} Hashing;

static void *hash_slabs(void *context) {
  Hashing *hashing = context;
  char piece[PIECE_BYTES];
  while (!(hashing->stop && *hashing->stop)) {
    const int64_t slab = hashing->n_taken++;
    if (slab >= hashing->n_slabs) break;
    ssize_t size = PIECE_BYTES;
    for (int64_t at = 0; at < SLAB_BYTES && size == PIECE_BYTES; at += PIECE_BYTES) {
      size = pread(hashing->file, piece, PIECE_BYTES, slab * SLAB_BYTES + at);
      if (size < 0) hashing->error = errno;
      if (size > 0) hashing->slabs[slab] = hash_more(hashing->slabs[slab], piece, (size_t)size);
    }
  }
  return NULL;
}

static void hash_together(Hashing *hashing) {
  pthread_t helpers[MAX_HELPERS];
  int n_helpers = 0;
  while (n_helpers < MAX_HELPERS && n_helpers + 1 < hashing->n_slabs &&
         pthread_create(&helpers[n_helpers], NULL, hash_slabs, hashing) == 0)
    n_helpers++;
  hash_slabs(hashing);
  for (int i = 0; i < n_helpers; i++) pthread_join(helpers[i], NULL);
}

bool hash_file(const char *path, const _Atomic bool *stop, Hash *hash) {
  struct stat about;
  Hashing hashing = {.file = stat(path, &about) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1,
                     .stop = stop};
  if (hashing.file < 0) rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  hashing.n_slabs = about.st_size / SLAB_BYTES + 1;
  hashing.slabs = calloc((size_t)hashing.n_slabs, sizeof(Hash));
  if (hashing.slabs) {
    hash_together(&hashing);
    *hash = hash_more((Hash){0}, hashing.slabs, (size_t)hashing.n_slabs * sizeof(Hash));
  } else {
    hashing.error = ENOMEM;
  }
  free(hashing.slabs);
  close(hashing.file);
  if (hashing.error) rf_fail(RF_FAILED, "%s: %s", path, strerror(hashing.error));
  return hashing.n_taken >= hashing.n_slabs;
}
