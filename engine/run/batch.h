// A batch of events on its way through the graph. Each branch is computed by one thread.
#pragma once

#include <stdatomic.h>

#include "engine/run/load.h"

// What one thread made of one branch; no other touches it.
typedef struct {
  RfPool *pool;
  const char **failures; // by event
  int n_spans;
  Span *spans;
  int n_warnings;
  Warning *warnings;
  double read_ms, compute_ms;
  size_t peak_bytes, upload_bytes, download_bytes;
  bool has_stale_sums; // an event failed after an earlier stage had counted it
  bool was_too_large;  // for its lane or the work limit, and so halved
  RfFailure failure;   // of the whole batch, unless its status is RF_OK
} BranchResult;

typedef struct Batch Batch;

// A sink's work that need not be done in order. The thread that finished the batch does it, beside
// other threads. It may use the batch's pool and add to its record's spans; a failure is the
// batch's.
typedef struct {
  void (*call)(void *context, Batch *batch, int thread); // may be NULL
  void *context;
} BatchHook;

typedef struct {
  bool cutflow, timed, hashed;
  bool stays_on_gpu;  // the stored tables' columns, which then cannot be hashed
  bool stages_loaded; // by preload_stages()
  BatchHook for_database;
  BatchHook for_host; // it must call batch_hash(), and so can use each event while it is cached
} BatchOptions;

struct Batch {
  RfPool *pool;
  atomic_int n_holders;
  const Graph *graph;
  EventList events;
  const Loaded *loaded; // by node, if the events were loaded beforehand
  BatchOptions options;
  double began; // the zero of the spans' clock, in seconds

  BatchRecord record;
  Slice *products; // [event * n_products + product] if the graph brings back every product
  BranchResult *branches;
  int n_hashed; // events
  double hashing_s;
  int unfinished;                     // branches
  const struct WrittenBatch *written; // what for_database has put into files, or NULL
  struct ExportedBatch *exported;     // what for_host has made of it, or NULL
};

// The batch and all its results go when its last holder releases it, on any thread. The values of
// its tables may outlast the graph and the machine.
Batch *batch_new(const Graph *graph, EventList events, int64_t number);
Batch *batch_retain(Batch *batch);
void batch_release(Batch *batch); // takes NULL

// Once all branches are computed: the first one's failure, or NULL.
const RfFailure *batch_failure(const Batch *batch);
size_t batch_peak(const Batch *batch); // the most arena that a branch took
// Then: gathers their spans and failed events, and applies `when`, hashes and calls the hooks.
void batch_finish(Batch *batch, int thread);
// If the batch is to be hashed, and for those of its first events that are not yet: makes NaNs
// canonical, and fills in the hashes of the events and, with every product, of their nodes.
void batch_hash(Batch *batch, int n_events, int thread);

// Notes an event's rows of a product: as a count, a stored table or a compared one.
void file_product(Batch *batch, const Product *product, int position, Slice rows);
// From `start`, a time of seconds_now(), until now.
Span span_since(const Batch *batch, const char *name, int thread, double start);
void add_span(Batch *batch, int branch, Span span);
