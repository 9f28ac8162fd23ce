#include "engine/sink/input_hashes.h"

#include <stdatomic.h>

#include "engine/base/file_hash.h"
#include "engine/base/threads.h"

struct InputHashes {
  RfPool *pool;
  const Feeds *feeds;
  // The thread has the files that were known at its start; a later scan point may open more.
  int count;
  const InputFile *files;
  Hash *hashes;
  atomic_int n_done;
  atomic_bool stop;
  Thread thread;
};

static Hash hash_values(const StoredTable *table) {
  int64_t piece[MAX_CONVERTED];
  Hash hash = {0};
  for (const StoredColumn *column = table->columns; column < table->columns + table->n_columns;
       column++)
    for (int64_t first = 0; column->name && first < table->n_rows; first += MAX_CONVERTED) {
      const int64_t count =
          table->n_rows - first < MAX_CONVERTED ? table->n_rows - first : MAX_CONVERTED;
      read_raw(table, column, first, count, piece);
      hash = hash_more(hash, piece, (size_t)(count * column->encoding.size));
    }
  return hash;
}

static bool hash_input(const InputFile *input, const atomic_bool *stop, Hash *hash) {
  if (input->hash)
    *hash = *input->hash;
  else if (input->in_memory)
    *hash = hash_values(input->in_memory);
  else
    return hash_file(input->path, stop, hash);
  return true;
}

static void hash_all(void *context) {
  InputHashes *hashes = context;
  for (int i = 0; i < hashes->count; i++) {
    if (!hash_input(&hashes->files[i], &hashes->stop, &hashes->hashes[i])) return;
    hashes->n_done = i + 1;
  }
}

// A file that cannot be read is tried again by whoever waits for it, and fails there.
static void hash_in_background(void *hashes) {
  RfFailure ignored;
  rf_attempt(hash_all, hashes, &ignored);
}

static void stop_hashing(void *context) {
  InputHashes *hashes = context;
  hashes->stop = true;
  thread_join(&hashes->thread);
}

InputHashes *start_hashing(RfPool *pool, const Feeds *feeds) {
  InputHashes *hashes = NEW(pool, InputHashes, 1);
  hashes->pool = pool;
  hashes->feeds = feeds;
  hashes->count = feeds->n_files;
  hashes->files = rf_pool_copy(pool, feeds->files, (size_t)feeds->n_files * sizeof *feeds->files);
  hashes->hashes = NEW(pool, Hash, feeds->n_files);
  rf_pool_defer(pool, stop_hashing, hashes);
  thread_start(&hashes->thread, hash_in_background, hashes);
  return hashes;
}

const Hash *input_hash(InputHashes *hashes, int file, bool wait) {
  if (wait) thread_join(&hashes->thread);
  if (file < hashes->n_done) return &hashes->hashes[file];
  if (!wait) return NULL;
  Hash *hash = NEW(hashes->pool, Hash, 1);
  hash_input(&hashes->feeds->files[file], &hashes->stop, hash);
  return hash;
}
