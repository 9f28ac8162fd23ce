#include "engine/store/column_writer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/store/column_folder.h"
#include "engine/store/column_reader.h"

struct ColumnWriter {
  RfPool *open_files, *scratch;
  sqlite3 *db;
  int64_t run, next_block;
  int n_tables;
  ColumnTable *tables;
  const char *run_folder;
  FileSets *sets;
  sqlite3_stmt *insert_block, *insert_event;
};

#define OF_TABLE " WHERE table_name = %Q AND run = %lld AND node = %Q"
#define TABLE_KEY(table, run) (table)->layout.table, (long long)(run), (table)->layout.node

// Sets which files are listed and where their last blocks end, and checks that they reach so far.
static void load_files(ColumnWriter *writer, ColumnTable *table) {
  sqlite3_stmt *files =
      db_prepare(writer->scratch, writer->db,
                 "SELECT file, max(start + bytes) FROM column_blocks" OF_TABLE " GROUP BY file",
                 TABLE_KEY(table, writer->run));
  while (db_step(files)) {
    const int64_t number = sqlite3_column_int64(files, 0), end = sqlite3_column_int64(files, 1);
    const char *path = column_file_path(writer->scratch, table->folder, number);
    if (number < 0 || number >= MOST_SETS)
      rf_fail(RF_USAGE, "%s: damaged: column_blocks lists a file that no run writes", path);
    check_file_size(path, end, INT64_MAX);
    table->files[number] = (ColumnFile){.end = end, .listed = true};
  }
}

// Its files will lose their tails, so their sizes are no longer known.
static void reopen_table(ColumnWriter *writer, ColumnTable *table) {
  load_files(writer, table);
  db_execute(writer->db, "UPDATE column_files SET bytes = NULL" OF_TABLE,
             TABLE_KEY(table, writer->run));
  if (!table->files[0].listed) // it only gave the schema
    db_execute(writer->db, "DELETE FROM column_files" OF_TABLE " AND file = 0",
               TABLE_KEY(table, writer->run));
}

ColumnWriter *column_writer_new(RfPool *pool, sqlite3 *db, int64_t run, int n_layouts,
                                const Layout *layouts) {
  ColumnWriter *writer = NEW(pool, ColumnWriter, 1);
  *writer = (ColumnWriter){rf_pool_new(pool), rf_pool_new(pool), db, run,
                           .run_folder = run_folder(pool, db, run)};
  writer->next_block =
      db_integer(db, "SELECT max(block) + 1 FROM column_events WHERE run = %lld", run);
  for (int i = 0; i < n_layouts; i++) {
    if (layouts[i].storage != STORAGE_COLUMNS) continue;
    ColumnTable *table = APPEND(pool, writer->tables, writer->n_tables);
    *table = (ColumnTable){layouts[i], i, .folder = table_folder(pool, db, run, &layouts[i])};
    reopen_table(writer, table);
  }
  writer->sets = file_sets_new(pool, writer->n_tables, writer->tables);
  writer->insert_block = db_prepare(
      pool, db, "INSERT OR FAIL INTO column_blocks VALUES(?, %lld, ?, ?, ?, ?, ?, ?, ?)", run);
  writer->insert_event =
      db_prepare(pool, db, "INSERT OR FAIL INTO column_events VALUES(%lld, ?, ?, ?)", run);
  rf_pool_clear(writer->scratch);
  return writer;
}

FileSets *column_writer_files(ColumnWriter *writer) { return writer->sets; }

// ---- Listing ----

static void list_file(ColumnWriter *writer, ColumnTable *table, int number) {
  table->files[number].dirty = true;
  if (table->files[number].listed) return;
  const char *name = table->folder + strlen(writer->run_folder) + 1;
  db_execute(writer->db,
             "INSERT INTO column_files VALUES(%Q, %lld, %Q, %d, '%lld/%q/%d.arrow', NULL)",
             TABLE_KEY(table, writer->run), number, writer->run, name, number);
  table->files[number].listed = table->has_new_files = true;
}

static void list_block(ColumnWriter *writer, ColumnTable *table, int file, int64_t number,
                       ArrowBlock block) {
  list_file(writer, table, file);
  DB_RUN(writer->insert_block, SQL_TEXT(table->layout.table), SQL_TEXT(table->layout.node),
         SQL_INT(number), SQL_INT(file), SQL_INT(block.start), SQL_INT(block.bytes),
         SQL_INT(block.n_rows), SQL_INT((int64_t)block.hash));
}

static void list_event(ColumnWriter *writer, const EventRecord *event, int n_counts) {
  sqlite3_stmt *insert = writer->insert_event;
  DB_BIND(insert, SQL_INT(event->number), SQL_INT(writer->next_block));
  if (sqlite3_bind_blob(insert, 3, event->counts, n_counts * (int)sizeof *event->counts,
                        SQLITE_STATIC) != SQLITE_OK)
    db_fail(writer->db);
  db_step(insert);
}

void column_writer_add(ColumnWriter *writer, const BatchRecord *batch, const WrittenBatch *written,
                       int n_counts) {
  for (int g = 0, e = 0; g < written->n_groups; g++, writer->next_block++) {
    const BlockGroup *group = &written->groups[g];
    for (int t = 0; t < writer->n_tables; t++)
      if (group->blocks[t].n_rows)
        list_block(writer, &writer->tables[t], written->set, writer->next_block, group->blocks[t]);
    for (; e < group->end; e++)
      if (!batch->events[e].failure) list_event(writer, &batch->events[e], n_counts);
  }
}

void column_writer_copy(ColumnWriter *writer, sqlite3 *source, int64_t run) {
  RfPool *pool = writer->scratch;
  LoadedBlock loaded = {.pool = rf_pool_new(pool)};
  for (int t = 0; t < writer->n_tables; t++) {
    ColumnTable *table = &writer->tables[t];
    const char *folder = check_column_files(pool, source, run, &table->layout);
    if (!table->files[0].path) open_column_file(writer->open_files, table, 0);
    sqlite3_stmt *blocks =
        db_prepare(pool, source,
                   "SELECT " BLOCK_COLUMNS ", block FROM column_blocks" OF_TABLE " ORDER BY block",
                   TABLE_KEY(table, run));
    while (db_step(blocks)) {
      load_block(&loaded, folder, &table->layout, blocks);
      ArrowBlock block = loaded.block;
      block.start = append_to_file(&table->files[0], loaded.bytes, (size_t)block.bytes);
      list_block(writer, table, 0, writer->next_block + sqlite3_column_int64(blocks, 5), block);
    }
  }
  db_pour(db_prepare(pool, source,
                     "SELECT event, block + %lld, counts FROM column_events WHERE run = %lld",
                     writer->next_block, run),
          writer->insert_event);
  writer->next_block +=
      db_integer(source, "SELECT max(block) + 1 FROM column_events WHERE run = %lld", run);
  rf_pool_clear(pool);
}

void column_writer_sync(ColumnWriter *writer) {
  for (int t = 0; t < writer->n_tables; t++) {
    ColumnTable *table = &writer->tables[t];
    for (ColumnFile *file = table->files; file < table->files + MOST_SETS; file++) {
      if (file->dirty) sync_column_file(file);
      file->dirty = false;
    }
    if (table->has_new_files) sync_table_folder(writer->scratch, table->folder);
    table->has_new_files = false;
  }
  rf_pool_clear(writer->scratch);
}

// ---- The end ----

// A table without rows keeps one file, which gives its schema.
static void cut_back(ColumnWriter *writer, ColumnTable *table) {
  load_files(writer, table);
  db_execute(writer->db, "DELETE FROM column_files" OF_TABLE, TABLE_KEY(table, writer->run));
  bool has_rows = false;
  for (int number = MOST_SETS - 1; number >= 0; number--) {
    const char *path = column_file_path(writer->scratch, table->folder, number);
    has_rows |= table->files[number].listed;
    if (table->files[number].listed || (number == 0 && !has_rows))
      open_column_file(writer->open_files, table, number);
    else if (unlink(path) != 0 && errno != ENOENT)
      rf_fail(RF_FAILED, "%s: cannot remove: %s", path, strerror(errno));
    table->files[number].listed = false;
  }
}

// The tail leaves out blocks that were written but never committed, wherever they lie.
static void add_tail(ColumnWriter *writer, ColumnTable *table, int number) {
  RfPool *pool = rf_pool_new(writer->scratch);
  sqlite3_stmt *rows = db_prepare(pool, writer->db,
                                  "SELECT " BLOCK_COLUMNS " FROM column_blocks" OF_TABLE
                                  " AND file = %d ORDER BY block",
                                  TABLE_KEY(table, writer->run), number);
  ArrowBlock *blocks = NULL;
  int64_t n_blocks = 0;
  while (db_step(rows)) *APPEND(pool, blocks, n_blocks) = block_in_row(rows);
  char *tail = NEW(pool, char, arrow_tail(NULL, &table->layout, n_blocks, blocks));
  ColumnFile *file = &table->files[number];
  append_to_file(file, tail, arrow_tail(tail, &table->layout, n_blocks, blocks));
  list_file(writer, table, number);
  db_execute(writer->db, "UPDATE column_files SET bytes = %lld" OF_TABLE " AND file = %d",
             file->end, TABLE_KEY(table, writer->run), number);
  rf_pool_free(pool);
}

// All are cut first, which makes room on a full disk.
void column_writer_finish(ColumnWriter *writer) {
  column_writer_sync(writer); // an error in writing back is told to the descriptors that wrote
  close_file_sets(writer->sets);
  for (int t = 0; t < writer->n_tables; t++) cut_back(writer, &writer->tables[t]);
  for (int t = 0; t < writer->n_tables; t++)
    for (int number = 0; number < MOST_SETS; number++)
      if (writer->tables[t].files[number].path) add_tail(writer, &writer->tables[t], number);
  column_writer_sync(writer);
}

// After a rollback another program may have taken the run's number, and so the files' names.
static bool is_ours(const ColumnFile *file) {
  struct stat open, named;
  return file->path && fstat(file->descriptor, &open) == 0 && stat(file->path, &named) == 0 &&
         open.st_ino == named.st_ino;
}

void column_writer_discard(ColumnWriter *writer) {
  for (int t = 0; t < writer->n_tables; t++) {
    const ColumnTable *table = &writer->tables[t];
    if (is_ours(&table->files[0]) && unlink(table->files[0].path) == 0 && rmdir(table->folder) == 0)
      rmdir(writer->run_folder);
  }
}
