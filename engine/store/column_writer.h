// Keeps the catalogue of a run's Arrow files: column_files, column_blocks and column_events. What a
// commit lists is on the disk before it. The database's thread calls these, in a transaction.
#pragma once

#include "engine/store/column_files.h"

typedef struct ColumnWriter ColumnWriter;

// For those of the saved layouts that are stored as columns; the i-th is EventRecord.outputs[i]. A
// run that has files goes on with them, and must be committed before a block is written.
ColumnWriter *column_writer_new(RfPool *pool, sqlite3 *db, int64_t run, int n_layouts,
                                const Layout *layouts);
FileSets *column_writer_files(ColumnWriter *writer);

// Lists a batch's blocks, and its events with their `n_counts` counts.
void column_writer_add(ColumnWriter *writer, const BatchRecord *batch, const WrittenBatch *written,
                       int n_counts);
// Adds the blocks, which it verifies, and the events of a run with the same layouts.
void column_writer_copy(ColumnWriter *writer, sqlite3 *source, int64_t run);

// Before a commit.
void column_writer_sync(ColumnWriter *writer);
// Before the last commit, when no thread writes blocks any more: leaves whole Arrow files with just
// what is listed. It may follow a rollback.
void column_writer_finish(ColumnWriter *writer);
// Removes the files that were copied for a run that will not be committed. Does not fail.
void column_writer_discard(ColumnWriter *writer);
