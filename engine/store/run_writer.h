// Appends runs to a results database. One thread uses a RunWriter.
#pragma once

#include "engine/store/column_files.h"
#include "engine/store/resumption.h"

typedef struct RunWriter RunWriter;

// Creates the file and its folder if need be. What is not committed when the pool goes is undone.
// Once *cancelled (which may be NULL) is set, it soon gives up waiting for other programs.
RunWriter *run_writer_open(RfPool *pool, const char *path, const atomic_bool *cancelled);

// Commits a new run with status `running`, and returns its number. The record must outlive it.
int64_t run_writer_begin(RunWriter *writer, const RunRecord *run);

// Goes on with the run that claim_resumable() finds. Returns its number and the events that it has
// done, sorted; 0 if there is none. If that is all, *finished is set and nothing more may be
// written. Fails if one of its plug-ins has changed. Does not commit.
int64_t run_writer_resume(RunWriter *writer, const Wanted *wanted, const int64_t **stored_events,
                          int64_t *n_stored, bool *finished);

// Records an input, or adds its hash (NULL while it is not known). Fails if a resumed run knew the
// file with another hash or another number of rows.
void run_writer_add_input(RunWriter *writer, const char *path, int64_t rows, const Hash *hash);

// `node` may be NULL. A resumed run keeps each warning once.
void run_writer_add_warning(RunWriter *writer, const char *node, const char *message);

// Stores a batch whole. Batches are committed together, at least twice a second.
void run_writer_add_batch(RunWriter *writer, const BatchRecord *batch);
// A run stored as columns has files, and otherwise this is NULL. Other threads may write a batch's
// blocks there beforehand, which leaves little for the second call. They must stop before the end.
FileSets *run_writer_files(RunWriter *writer);
void run_writer_add_written(RunWriter *writer, const BatchRecord *batch,
                            const WrittenBatch *written);
// Commits now, so that others can use the database while no batch is ready.
void run_writer_commit(RunWriter *writer);

typedef struct {
  const char *status;  // done, interrupted or failed
  const char *message; // why it failed, or NULL
  double wall_s;       // added to that of a resumed run
} RunEnd;

// Commits the run's end with its metrics and output hash, and returns that hash as text. After a
// failure while a batch was stored it first undoes what is uncommitted.
const char *run_writer_end(RunWriter *writer, RunEnd end);

// For a benchmark, after the end: commits the events and wall time that it timed as the run's.
void run_writer_set_rate(RunWriter *writer, int64_t events, double wall_s);

// From now on a run's beginning and its end as `done` wait for the next commit, so that many short
// runs do not each wait for the disk.
void run_writer_group(RunWriter *writer);

// A figure about the run that is not physics, such as a benchmark's latency or the peak memory.
void run_writer_add_figure(RunWriter *writer, const char *name, double value, const char *unit);

// The connection, for commands that keep tables of their own.
sqlite3 *run_writer_database(RunWriter *writer);
