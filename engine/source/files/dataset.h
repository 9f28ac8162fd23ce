// Data sets: folders of tables, in any format. Opening one checks every file and indexes its
// events; after that any thread reads any event, and memory does not grow with the files.
#pragma once

#include "engine/base/hash.h"
#include "engine/base/readers.h"
#include "engine/graph/table_request.h"
#include "engine/source/files/marks.h"

// A file that was opened, for the database's `inputs`.
typedef struct {
  const char *path;
  const char *table;
  int64_t rows;
  const Hash *hash;             // of a table in memory, which has no file to hash; or else
  const StoredTable *in_memory; // its values
} InputFile;

// ---- Tables without events ----

typedef struct {
  InputFile file;
  RfTable table;
  const struct TableFile *origin;
} StaticTable;

// Looks in `inputs` (conditions only; they must agree), then in `geometry`, which may be NULL.
// NULL if an optional table is missing.
const StaticTable *read_static_table(RfPool *pool, Readers readers, const TableRequest *request,
                                     RfNames inputs, const char *geometry, int threads);
struct MemoryTable;
const StaticTable *read_given_table(RfPool *pool, const TableRequest *request,
                                    const struct MemoryTable *given);
// "PATH:LINE" or "PATH, row N".
const char *static_table_place(RfPool *pool, const StaticTable *table, int64_t row);

// ---- Events ----

typedef struct {
  Readers readers;
  RfNames inputs; // folders or files, as the user gave them
  // If not NULL, the data set is those of these tables in memory that are for this source.
  const struct GivenTables *given;
  const char *source;
  int n_tables; // the FILE_EVENTS tables; the first is the one that a lone file stands for
  const TableRequest *tables;
  bool renumber;       // add 10^9 times the input's position to its event numbers
  int64_t max_events;  // 0 is all. Files past the one that reaches it are not opened
  int shard, n_shards; // n_shards 0 is all. Whole files where there are enough, else events
  int threads;         // for decoding files, and parts of each, side by side
} DatasetRequest;

typedef struct Dataset Dataset;

typedef struct {
  int64_t number;
  const char *input; // the path of its first table's file
  Marks marks;
  const Dataset *dataset;
} DatasetEvent;

Dataset *dataset_open(RfPool *pool, const DatasetRequest *request);
// Finds the columns of its first table, without opening it.
void dataset_survey(RfPool *pool, const DatasetRequest *request, Survey *survey);

// By input, and by rising number within one. An optional table `events` adds events without rows.
const DatasetEvent *dataset_events(const Dataset *dataset, int64_t *count);
const InputFile *dataset_files(const Dataset *dataset, int *count); // those that were opened
RfNames dataset_listing(const Dataset *dataset);                    // and those of the other shards

// `table` is a position in the request.
bool dataset_has_table(const Dataset *dataset, int table);
RfColumnSet dataset_columns(const Dataset *dataset, int table);
struct FileRows rows_of_event(const DatasetEvent *event, int table);
