// Data sets: folders of CSV, CSV.gz and npz tables. Opening one checks every file and indexes its
// events; after that any thread reads any event, and memory does not grow with the files.
#pragma once

#include "engine/base/hash.h"
#include "engine/table.h"

// How YAML (a source's `tables` key) adapts a table to other people's files.
typedef struct {
  const char *column; // ours; may be "event"
  const char *from;   // the file's name for it
  double scale;       // real columns are multiplied by it
} ColumnMapping;

typedef struct {
  const char *from; // any numeric column of the file
  int n_values;     // a row is kept if it has one of these values, or, if there are none,
  const double *values;
  double min, max; // if it lies in this closed range
} RowFilter;

typedef struct {
  const FileTable *table;
  const char *file; // if not NULL, it overrides the table's name and file
  int n_columns, n_filters;
  const ColumnMapping *columns; // these override the table's aliases
  const RowFilter *filters;
} TableRequest;

// A file that was opened, for the database's `inputs`.
typedef struct {
  const char *path;
  const char *table;
  int64_t rows;
} InputFile;

// ---- Tables without events ----

typedef struct {
  InputFile file;
  Table table;
  const struct RowPlaces *places;
} StaticTable;

// Looks in `inputs` (conditions only; they must agree), then in `geometry`, which may be NULL.
// NULL if an optional table is missing.
const StaticTable *read_static_table(Pool *pool, const TableRequest *request, Names inputs,
                                     const char *geometry);
// "PATH:LINE" or "PATH, row N".
const char *static_table_place(Pool *pool, const StaticTable *table, int64_t row);

// ---- Events ----

typedef struct {
  Names inputs; // folders or files, as the user gave them
  int n_tables; // the FILE_EVENTS tables; the first is the one that a lone file stands for
  const TableRequest *tables;
  bool renumber;       // add 10^9 times the input's position to its event numbers
  int64_t max_events;  // 0 is all. Files past the one that reaches it are not opened
  int shard, n_shards; // n_shards 0 is all. Whole files where there are enough, else events
  int threads;         // for decoding files side by side
} DatasetRequest;

typedef struct {
  int64_t number;
  const char *input; // the path of its first table's file
} DatasetEvent;

typedef struct Dataset Dataset;

Dataset *dataset_open(Pool *pool, const DatasetRequest *request);

// By input, and by rising number within one. An optional table `events` adds events without rows.
const DatasetEvent *dataset_events(const Dataset *dataset, int64_t *count);
const InputFile *dataset_files(const Dataset *dataset, int *count);

// `table` is a position in the request, and `event` one in dataset_events().
bool dataset_has_table(const Dataset *dataset, int table);
ColumnSet dataset_columns(const Dataset *dataset, int table);
int32_t dataset_rows(const Dataset *dataset, int table, int64_t event);
// Converts to the column's type; fails, naming the place, on a value that is not finite or too
// large.
void dataset_read(const Dataset *dataset, int table, int64_t event, int column, void *values);
// "PATH:LINE (event E, row R)", without the line for npz.
const char *dataset_place(Pool *pool, const Dataset *dataset, int table, int64_t event,
                          int32_t row);
