// What the user chooses about a run besides its pipeline.
#pragma once

#include "engine/base/record.h"
#include "engine/config/given.h"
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
  bool names_device;    // rather than taking the default
  const char *obstacle; // why the pipeline cannot run on any GPU, or NULL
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
  bool keep;          // what is pulled, for rf_run_record()
  bool on_gpu;        // what is pulled stays there
  bool names_cutflow; // rather than taking the default
} RunOptions;

// The options' names, as add_option() takes them.
#define RUN_OPTIONS \
  "set= input= geometry= events= select= renumber shard= simulate= seed= " \
  "backend= device= threads= streams= batch= memory= debug= "
#define RESULT_OPTIONS "output= storage= label= hash-nodes cutflow no-cutflow "

// The first positional argument is the pipeline; further ones are inputs, as a shell leaves them
// after -i. `storage` and `output` (which may be NULL) are the defaults of those options.
RunOptions read_run_options(RfPool *pool, const Options *given, StorageMode storage,
                            const char *output);

StorageMode storage_named(RfPool *pool, const char *name);
// Adds an option of `recoflow run`. A wrong name or value is refused at once, and adds nothing.
void add_run_option(RfPool *pool, Options *given, const char *name, const char *value);

// As the database keeps them, with absolute paths and without the shard.
const char *event_options_text(RfPool *pool, const EventOptions *options);
EventOptions parse_event_options(RfPool *pool, const char *yaml, const char *origin);

// Splits NODE=PATH; *node is NULL for a bare path.
const char *bound_path(RfPool *pool, const char *binding, const char **node);
