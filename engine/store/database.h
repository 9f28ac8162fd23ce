// Opens results databases, and shares them between processes and threads. A file that is not
// recoflow's, or is of a newer format, is refused before SQLite reads it.
#pragma once

#include <stdatomic.h>

#include "engine/store/sql.h"

// A connection that changes nothing and shows every storage as plain tables; it goes with the pool.
sqlite3 *database_read(RfPool *pool, const char *path);

// `name` is a number, a label (its latest run) or `last`, for which NULL stands too.
int64_t find_run(RfPool *pool, sqlite3 *db, const char *name);

typedef struct {
  sqlite3 *db;
  const char *path;
  int64_t run;
} StoredRun;

// Opens "DB" or "DB:RUN" for reading.
StoredRun open_run(RfPool *pool, const char *reference);

typedef struct {
  sqlite3 *db;
  const char *path;
  int file; // SQLite's descriptor, for locks of our own on bytes that it does not use; or -1
  double began_waiting, began_writeback;
  bool said_waiting;
  const atomic_bool *cancelled; // may be NULL
  bool gave_up;
  double began_transaction, locked_s; // for how long readers have been kept out
} Database;

// Creates the file and its folder if need be. What is not committed when the pool goes is undone.
Database *database_write(RfPool *pool, const char *path);

// An empty one that lasts as long as the pool. Its name serves wherever a path does.
const char *database_in_memory(RfPool *pool);
bool is_in_memory(const char *path);
// Starts a transaction unless one is open. Writers that wait take turns.
void database_begin(Database *database);
void database_commit(Database *database);
void database_undo(Database *database);
// Sets the disk to work on what has been written so far, so that the commit waits less.
void database_start_writeback(Database *database);
// Packed blocks are written once, and pass fastest through few pages, which the processor caches.
void database_expect_blocks(Database *database, bool expected);

// Marks a run as being written for as long as the database is open; false if it already is.
bool database_claim_run(Database *database, int64_t run);

// As open_run(), but a run in the database being written is read through that connection.
StoredRun open_run_beside(RfPool *pool, const char *reference, const Database *written);

bool is_database(RfPool *pool, const char *path); // of any program that uses SQLite
