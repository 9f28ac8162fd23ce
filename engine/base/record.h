// What a run hands to the database: its description once, then its batches.
#pragma once

#include "engine/base/hash.h"
#include "recoflow/module.h"

typedef enum { STORAGE_ROWS, STORAGE_PACKED, STORAGE_COLUMNS, STORAGE_NONE } StorageMode;

static inline const char *storage_name(StorageMode storage) {
  static const char *const names[] = {"rows", "packed", "columns", "none"};
  return names[storage];
}

static inline StorageMode stored_as(const char *name) { // STORAGE_NONE for an unknown one
  StorageMode storage = STORAGE_ROWS;
  while (storage < STORAGE_NONE && !rf_same_text(name, storage_name(storage))) storage++;
  return storage;
}

// Code that a run was made with: recoflow itself, whose hash is its GNU build ID, or a plug-in,
// whose hash is that of its file.
typedef struct {
  const char *name, *version, *hash;
} Code;

// One value of a parameter in force: a number, or text if that is not NULL.
typedef struct {
  const char *node, *name;
  const char *key; // "" for a lone value; a list's position; a record's name, then ".field"
  const char *text;
  double number;
  const char *unit;
} CutRecord;

typedef struct {
  const char *node, *module;
  const char *inputs; // the nodes that feed it, separated by spaces
} NodeRecord;

typedef struct {
  const char *node;
  const RfTableType *type;
  RfColumnSet columns; // with the key's
  bool always;         // small, and written as rows whatever the storage
} OutputRecord;

typedef struct {
  const char *node, *name;
} CountRecord;

// Its sums are cutflow[first + key * (n_cuts + 1) + the first cut failed, or n_cuts].
typedef struct {
  const char *node;
  int n_keys, n_cuts;
  const char *const *keys; // NULL for one key, ""
  const char *const *cuts;
  int first;
} CutflowRecord;

// The sums of the m-th are tallies[m * TALLY_SIZE + ...].
typedef struct {
  const char *node;
  RfMetric metric;
} MetricRecord;

// What the values 0, 1, ... of an integer column stand for.
typedef struct {
  const char *node, *table, *column;
  RfNames labels;
} LabelRecord;

// A file of the whole input. A shard lists those of the other shards too, but does not open them.
typedef struct {
  const char *path;
  int64_t bytes;
  const char *hash; // NULL if it is not known
} ListedFile;

typedef struct {
  int count;
  ListedFile *files;
} Listing;

typedef struct {
  const char *pipeline, *label; // label may be NULL
  const char *config;           // resolved YAML
  const char *options;          // YAML: the inputs, geometry, seed and so on, for `rerun`
  Listing listing;
  const char *backend, *device;
  StorageMode storage;
  int shard, n_shards; // 0 and 0 without --shard
  int n_codes;
  const Code *codes;
  int n_cuts, n_nodes, n_outputs, n_counts, n_cutflows, n_metrics, n_labels;
  CutRecord *cuts;
  NodeRecord *nodes; // upstream first
  OutputRecord *outputs;
  CountRecord *counts;
  CutflowRecord *cutflows;
  MetricRecord *metrics;
  LabelRecord *labels;
  int cutflow_size;
  bool hash_nodes;
} RunRecord;

// One event's rows of a host table.
typedef struct {
  const RfTable *table; // may be NULL if count is 0
  int32_t first, count;
} Slice;

// Where its values begin in a column whose values have this size.
static inline char *slice_values(Slice slice, int column, size_t size) {
  return (char *)slice.table->columns[column] + (size_t)slice.first * size;
}

// The values that identify an event together, such as its run, lumi and event; none if a number
// does.
typedef struct {
  RfNames names;
  const int64_t *values;
} EventKey;

typedef struct {
  int64_t number;
  EventKey key;
  const char *input;
  const char *failure; // NULL if it is done; otherwise nothing below is stored
  Hash hash;
  int64_t *counts;   // as RunRecord.counts
  Slice *outputs;    // as RunRecord.outputs
  Hash *node_hashes; // as RunRecord.nodes, with hash_nodes
} EventRecord;

static inline Slice stored_slice(int output, const EventRecord *event) {
  return event->failure ? (Slice){0} : event->outputs[output];
}

// `node` may also be "read", "upload", "download", "hash" or "write"; `stream` -1 is the database's
// writer.
typedef struct {
  const char *node;
  int stream;
  double start_ms, duration_ms;
} Span;

typedef struct {
  int64_t number;
  int n_events, n_spans;
  EventRecord *events;
  Span *spans;
  int64_t *cutflow, *tallies; // of this batch alone
} BatchRecord;
