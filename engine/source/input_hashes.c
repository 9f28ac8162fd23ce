#include "engine/source/input_hashes.h"

#include <stdatomic.h>

#include "engine/base/file_hash.h"
#include "engine/base/threads.h"

struct InputHashes {
  RfPool *pool;
  const Feeds *feeds;
  InputHashes *earlier;
  // The threads have these of the feeds' files; a later scan point may open more.
  int first, count;
  const InputFile *files;
  Hash *hashes;
  atomic_bool *done;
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

static bool hash_input(const InputFile *input, int threads, const atomic_bool *stop, Hash *hash) {
  if (input->hash)
    *hash = *input->hash;
  else if (input->in_memory)
    *hash = hash_values(input->in_memory);
  else
    return hash_file(input->path, threads, stop, hash);
  return true;
}

// Each of them shares its slabs among further threads.
enum { FILES_AT_ONCE = 4 };

static void hash_one(void *context, int64_t i) {
  InputHashes *hashes = context;
  const int threads = hashes->feeds->threads / min_i32(hashes->count, FILES_AT_ONCE);
  hashes->done[i] =
      !hashes->stop && hash_input(&hashes->files[i], threads, &hashes->stop, &hashes->hashes[i]);
}

static void hash_all(void *context) {
  InputHashes *hashes = context;
  parallel_for(min_i32(hashes->feeds->threads, FILES_AT_ONCE), hashes->count, hash_one, hashes);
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

InputHashes *start_hashing(RfPool *pool, const Feeds *feeds, InputHashes *earlier) {
  const int first = earlier ? earlier->first + earlier->count : 0, count = feeds->n_files - first;
  if (earlier && count == 0) return earlier;
  InputHashes *hashes = NEW(pool, InputHashes, 1);
  *hashes = (InputHashes){
      pool,
      feeds,
      earlier,
      first,
      count,
      count ? rf_pool_copy(pool, feeds->files + first, (size_t)count * sizeof *feeds->files) : NULL,
      NEW(pool, Hash, count),
      .done = NEW(pool, atomic_bool, count)};
  rf_pool_defer(pool, stop_hashing, hashes);
  thread_start(&hashes->thread, hash_in_background, hashes);
  return hashes;
}

const Hash *input_hash(InputHashes *hashes, int file, bool wait) {
  while (file < hashes->first) hashes = hashes->earlier;
  if (wait) thread_join(&hashes->thread);
  const int own = file - hashes->first;
  if (own < hashes->count && hashes->done[own]) return &hashes->hashes[own];
  if (!wait) return NULL;
  Hash *hash = NEW(hashes->pool, Hash, 1);
  hash_input(&hashes->feeds->files[file], hashes->feeds->threads, &hashes->stop, hash);
  return hash;
}
