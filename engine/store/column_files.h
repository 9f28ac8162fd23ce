// Writes the blocks of a run's Arrow files, on many threads at once. It knows no SQL.
//
// Writers of one file would take turns, so a thread borrows a set: the files of one number, one in
// each table's folder.
#pragma once

#include "engine/store/arrow_file.h"

enum { MOST_SETS = 16 };

typedef struct {
  // The borrower's. The first two stay as they are once the file is open.
  const char *path; // NULL until then
  int descriptor;
  int64_t end, writeback_end; // a resumed run starts from the end of the last listed block
  // The catalogue's.
  bool listed, dirty;
} ColumnFile;

typedef struct {
  Layout layout;
  int output; // its position in EventRecord.outputs
  const char *folder;
  ColumnFile files[MOST_SETS];
  bool has_new_files; // whose names may not be on the disk yet
} ColumnTable;

// A batch's events up to `end`, after those of the group before. All tables are cut at the same
// events, so that one number says where an event is.
typedef struct {
  int end;
  ArrowBlock *blocks; // by table; one without rows was not written
} BlockGroup;

typedef struct WrittenBatch {
  int set, n_groups;
  BlockGroup *groups;
} WrittenBatch;

typedef struct FileSets FileSets;

FileSets *file_sets_new(RfPool *pool, int n_tables, ColumnTable *tables);
// For any thread. The result is in `pool`.
const WrittenBatch *write_blocks(RfPool *pool, FileSets *sets, const BatchRecord *batch);

// Closes the files that write_blocks() opened, and forgets all files. No thread may be writing.
void close_file_sets(FileSets *sets);

// These need the file for themselves. The first cuts it back to its `end`, or begins it if that is
// 0; it is closed with the pool. The second returns where the bytes start.
void open_column_file(RfPool *pool, ColumnTable *table, int number);
int64_t append_to_file(ColumnFile *file, const char *bytes, size_t size);

void sync_column_file(const ColumnFile *file);
