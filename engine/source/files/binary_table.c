#include "engine/source/files/binary_table.h"

enum { WORD = sizeof(uint32_t), BUFFER_UNIT = 8, WINDOW_SIZE = 1 << 17 };

// Buffers are a few kB, so a read for each one's length would cost more than reading them all.
typedef struct {
  const StoredTable *table;
  char *bytes;
  int64_t begin, end;
} Window;

static uint32_t word_at(Window *window, int64_t offset) {
  if (offset + WORD > window->end) {
    const int64_t left = window->table->file->size - offset;
    window->begin = offset;
    window->end = offset + (left < WINDOW_SIZE ? left : WINDOW_SIZE);
    cache_read(window->table->cache, window->table->file, offset, window->bytes,
               (size_t)(window->end - offset));
  }
  uint32_t word;
  memcpy(&word, window->bytes + (offset - window->begin), sizeof word);
  return word;
}

// Moves `offset` past an event and returns NULL, or moves it to a fault and says what that is.
static const char *pass_event(RfPool *pool, Window *window, int64_t *offset) {
  const int64_t size = window->table->file->size;
  if (size - *offset < WORD) return "the file ends inside the number of buffers";
  const uint32_t n_buffers = word_at(window, *offset);
  *offset += WORD;
  for (uint32_t i = 0; i < n_buffers; i++) {
    if (size - *offset < WORD + WORD)
      return rf_text(pool, "the file ends after %u of the event's %u buffers", i, n_buffers);
    const uint32_t length = word_at(window, *offset += WORD);
    if (length % BUFFER_UNIT)
      return rf_text(pool, "a buffer's length of %u bytes is not a multiple of %d", length,
                     BUFFER_UNIT);
    if (size - (*offset += WORD) < length)
      return rf_text(pool, "the file ends inside the buffer of %u bytes that begins here", length);
    *offset += length;
  }
  return NULL;
}

// Nothing marks where an event begins, so none can be found after a fault. The rest of the file
// becomes one more event, which fails when it is read.
static void list_events(RfPool *pool, StoredTable *table) {
  RfPool *scratch = rf_pool_new(pool);
  Window window = {table, NEW(scratch, char, WINDOW_SIZE), 0, 0};
  StoredTable *entries = rf_pool_copy(pool, table, sizeof *table);
  int64_t *lengths = NULL;
  for (int64_t offset = 0; offset < table->file->size && !table->broken_end;) {
    const int64_t start = offset;
    const char *fault = pass_event(scratch, &window, &offset);
    if (fault)
      table->broken_end =
          rf_text(pool, "%s (event %lld, byte %lld): %s; the last %s bytes cannot be read",
                  table->file->path, (long long)entries->n_rows, (long long)offset, fault,
                  rf_count_text(scratch, table->file->size - start));
    table->n_rows += *APPEND(pool, lengths, entries->n_rows) = fault ? 1 : (offset - start) / WORD;
  }
  entries->columns = NEW(pool, StoredColumn, table->n_columns);
  entries->lengths = (StoredColumn){
      .name = "lengths", .encoding = encoding_of(TYPE_I64), .memory = (const char *)lengths};
  table->entries = entries;
  rf_pool_free(scratch);
}

StoredTable *read_binary_table(RfPool *pool, FileCache *cache, const char *path,
                               const RfFileTable *kind, int n_wanted, const WantedColumn *wanted) {
  if (rf_ends_with(path, ".xz") || rf_ends_with(path, ".gz"))
    rf_fail(RF_USAGE, "%s: a binary file is read in place; unpack it first", path);
  StoredTable *table = table_of_file(pool, cache, path, n_wanted);
  const RfColumn *only = &kind->type->columns[0];
  rf_add_name(pool, &table->names, only->name);
  for (int i = 0; i < n_wanted; i++) {
    if (choose_column(pool, table->names, &wanted[i], path) < 0) continue;
    table->columns[i] = whole_column(pool, only->name, encoding_of(only->type), 0);
    table->columns[i].in_place = table->file;
  }
  if (kind->kind == FILE_EVENTS)
    list_events(pool, table);
  else
    table->n_rows = table->file->size;
  return table;
}
