#include "engine/store/column_files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "engine/store/column_folder.h"

// Of the largest table: few system calls, yet a block stays in the processor's cache from its
// assembly to its writing.
enum { BLOCK_BYTES = 1 << 20 };

typedef struct {
  bool busy;
  RfPool *pool, *room; // the second holds only the scratch
  char *scratch;       // kept, since fresh pages are slow
  size_t scratch_bytes;
} FileSet;

struct FileSets {
  int n_tables;
  ColumnTable *tables;
  size_t *row_bytes;    // by table
  pthread_mutex_t lock; // for each set's `busy`
  pthread_cond_t has_free_set;
  FileSet sets[MOST_SETS];
};

FileSets *file_sets_new(RfPool *pool, int n_tables, ColumnTable *tables) {
  FileSets *sets = NEW(pool, FileSets, 1);
  *sets = (FileSets){n_tables, tables, NEW(pool, size_t, n_tables),
                     .lock = PTHREAD_MUTEX_INITIALIZER, .has_free_set = PTHREAD_COND_INITIALIZER};
  for (int t = 0; t < n_tables; t++) {
    sets->row_bytes[t] = sizeof(int64_t);
    for (int i = 0; i < tables[t].layout.n_fields; i++)
      sets->row_bytes[t] += tables[t].layout.fields[i].column.size;
  }
  for (int i = 0; i < MOST_SETS; i++)
    sets->sets[i] = (FileSet){.pool = rf_pool_new(pool), .room = rf_pool_new(pool)};
  return sets;
}

void close_file_sets(FileSets *sets) {
  for (int t = 0; t < sets->n_tables; t++)
    memset(sets->tables[t].files, 0, sizeof sets->tables[t].files);
  for (int i = 0; i < MOST_SETS; i++) rf_pool_clear(sets->sets[i].pool);
}

// ---- One file ----

static _Noreturn void cannot_write(const char *path) {
  rf_fail(RF_FAILED, "%s: cannot write: %s", path,
          errno == ENOSPC ? "the disk is full" : strerror(errno));
}

static void close_descriptor(void *descriptor) { close(*(int *)descriptor); }

int64_t append_to_file(ColumnFile *file, const char *bytes, size_t size) {
  const int64_t start = file->end;
  if (!write_at(file->descriptor, start, bytes, size)) cannot_write(file->path);
  file->end += (int64_t)size;
  // Sets the disk to work, so that the commit waits less. The last page is still being filled.
  const int64_t whole = file->end / BLOCK_BYTES * BLOCK_BYTES;
  if (whole > file->writeback_end) {
    sync_file_range(file->descriptor, file->writeback_end, whole - file->writeback_end,
                    SYNC_FILE_RANGE_WRITE);
    file->writeback_end = whole;
  }
  return start;
}

void open_column_file(RfPool *pool, ColumnTable *table, int number) {
  ColumnFile *file = &table->files[number];
  const char *path = column_file_path(pool, table->folder, number);
  if (file->end == 0) make_table_folder(pool, table->folder);
  int *descriptor = NEW(pool, int, 1);
  *descriptor = open(path, O_WRONLY | O_CLOEXEC | (file->end ? 0 : O_CREAT), 0666);
  if (*descriptor < 0) cannot_write(path);
  rf_pool_defer(pool, close_descriptor, descriptor);
  if (ftruncate(*descriptor, file->end) != 0) cannot_write(path);
  file->path = path;
  file->descriptor = *descriptor;
  if (file->end) return;
  char *head = NEW(pool, char, arrow_head(NULL, &table->layout));
  append_to_file(file, head, arrow_head(head, &table->layout));
}

void sync_column_file(const ColumnFile *file) {
  if (fdatasync(file->descriptor) != 0) cannot_write(file->path);
}

// ---- A batch's blocks ----

typedef struct {
  RfPool *pool;
  FileSets *sets;
  const EventRecord *events;
  int n_events;
  WrittenBatch *written;
} Writing;

static void gather_event(char *block, const size_t *places, const Layout *layout, size_t row,
                         int64_t event, Slice slice) {
  int64_t *events = (int64_t *)(block + places[0]) + row;
  for (int32_t i = 0; i < slice.count; i++) events[i] = event;
  for (int f = 0; f < layout->n_fields; f++) {
    const Field *field = &layout->fields[f];
    const size_t size = field->column.size;
    char *to = block + places[1 + f] + row * size;
    if (field->role == ROLE_ROW_NUMBER)
      for (int32_t i = 0; i < slice.count; i++) ((int32_t *)to)[i] = i;
    else
      memcpy(to, slice_values(slice, field->source, size), (size_t)slice.count * size);
  }
}

static char *scratch_of(FileSet *set, size_t bytes) {
  if (bytes <= set->scratch_bytes) return set->scratch;
  set->scratch_bytes = 0;
  rf_pool_clear(set->room);
  set->scratch = NEW(set->room, char, 2 * bytes);
  set->scratch_bytes = 2 * bytes;
  return set->scratch;
}

static void write_block(const Writing *writing, ColumnTable *table, int first, int end,
                        ArrowBlock *block) {
  const int number = writing->written->set;
  FileSet *set = &writing->sets->sets[number];
  size_t places[2 + MAX_COLUMNS], row = 0; // with the event and the row number
  const size_t size = arrow_places(&table->layout, block->n_rows, places);
  char *bytes = scratch_of(set, size);
  for (const EventRecord *event = writing->events + first; event < writing->events + end; event++) {
    const Slice slice = stored_slice(table->output, event);
    if (slice.count) gather_event(bytes, places, &table->layout, row, event->number, slice);
    row += (size_t)slice.count;
  }
  arrow_frame_block(bytes, &table->layout, block->n_rows, places);
  block->bytes = (int64_t)size;
  block->hash = block_hash(bytes, size);
  ColumnFile *file = &table->files[number];
  if (!file->path || !file->end) open_column_file(set->pool, table, number);
  block->start = append_to_file(file, bytes, size);
}

static BlockGroup next_group(const Writing *writing, int first) {
  const FileSets *sets = writing->sets;
  BlockGroup group = {first, NEW(writing->pool, ArrowBlock, sets->n_tables)};
  for (bool full = false; !full && group.end < writing->n_events; group.end++)
    for (int t = 0; t < sets->n_tables; t++) {
      group.blocks[t].n_rows +=
          stored_slice(sets->tables[t].output, &writing->events[group.end]).count;
      full |= (size_t)group.blocks[t].n_rows * sets->row_bytes[t] >= BLOCK_BYTES;
    }
  return group;
}

static void write_groups(void *context) {
  const Writing *writing = context;
  for (int first = 0; first < writing->n_events;) {
    const BlockGroup group = next_group(writing, first);
    for (int t = 0; t < writing->sets->n_tables; t++)
      if (group.blocks[t].n_rows)
        write_block(writing, &writing->sets->tables[t], first, group.end, &group.blocks[t]);
    *APPEND(writing->pool, writing->written->groups, writing->written->n_groups) = group;
    first = group.end;
  }
}

// The lowest that is free, so that there are no more files than threads that write at once.
static int borrow_set(FileSets *sets) {
  pthread_mutex_lock(&sets->lock);
  int number = 0;
  while (sets->sets[number].busy) {
    number = (number + 1) % MOST_SETS;
    if (number == 0) pthread_cond_wait(&sets->has_free_set, &sets->lock);
  }
  sets->sets[number].busy = true;
  pthread_mutex_unlock(&sets->lock);
  return number;
}

static void return_set(FileSets *sets, int number) {
  pthread_mutex_lock(&sets->lock);
  sets->sets[number].busy = false;
  pthread_cond_signal(&sets->has_free_set);
  pthread_mutex_unlock(&sets->lock);
}

const WrittenBatch *write_blocks(RfPool *pool, FileSets *sets, const BatchRecord *batch) {
  Writing writing = {pool, sets, batch->events, batch->n_events, NEW(pool, WrittenBatch, 1)};
  writing.written->set = borrow_set(sets);
  RfFailure failure;
  const bool done = rf_attempt(write_groups, &writing, &failure);
  return_set(sets, writing.written->set);
  if (!done) rf_fail_again(&failure);
  return writing.written;
}
