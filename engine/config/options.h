// What the user chooses about a run besides its pipeline.
#pragma once

#include "engine/base/record.h"
#include "engine/config/value.h"

// Which events. With the pipeline, these decide the output.
typedef struct {
  RfNames inputs, geometries; // PATH, or NODE=PATH for one source
  int64_t simulate, seed, max_events;
  const char *select; // event numbers, as in "0-7,12"; NULL is all
  bool renumber;
  int shard, n_shards;
} EventOptions;

// How they are computed. None of these changes the output; 0 is the fast default.
typedef struct {
  const char *backend; // auto, cpu or cuda
  int device, threads, streams, batch;
  size_t memory;
  // Aids for finding faults:
  bool poison;   // fill fresh memory with junk
  bool separate; // one real allocation for each buffer, so that memory checkers see overruns
  bool reverse;  // visit the CPU's work items backwards
  bool plain;    // no AVX2
} MachineOptions;

typedef struct {
  const char *pipeline, *output, *label;
  RfNames settings;
  EventOptions events;
  MachineOptions machine;
  StorageMode storage;
  bool cutflow, diagnostics, hash_nodes, resume;
  bool names_output, names_seed, names_cutflow; // rather than taking the defaults
} RunOptions;

// As the database keeps them, with absolute paths and without the shard.
const char *event_options_text(RfPool *pool, const EventOptions *options);
EventOptions parse_event_options(RfPool *pool, const char *yaml, const char *origin);

// Splits NODE=PATH; *node is NULL for a bare path.
const char *bound_path(RfPool *pool, const char *binding, const char **node);
