// A batch of events on its way through the graph. Each branch is computed by one lane.
#pragma once

#include "engine/run/load.h"

// What one lane made of one branch; no other lane touches it.
typedef struct {
  RfPool *pool;
  const char **failures; // by event
  int n_spans;
  Span *spans;
  double read_ms, compute_ms;
  size_t peak_bytes, upload_bytes, download_bytes;
} BranchResult;

typedef struct {
  RfPool *pool;
  const Graph *graph;
  EventList events;
  const Loaded *loaded; // by node, if the events were loaded beforehand
  bool cutflow, timed;
  double began; // the zero of the spans' clock, in seconds

  BatchRecord record;
  Slice *products; // [event * n_products + product] if the graph brings back every product
  BranchResult *branches;
  int unfinished; // branches
} Batch;

// The batch and all its results go with its pool.
Batch *batch_new(RfPool *parent, const Graph *graph, EventList events, int64_t number);

// Halves the batch until it fits the lane; an event that does not fit alone is marked as failed.
void compute_branch(Batch *batch, int branch, Lane *lane);

// Once all branches are computed: gathers their spans and failures, and applies `when`.
void batch_finish(Batch *batch);
// Then: makes NaNs canonical and fills in the hashes of events and, with every product, of nodes.
void batch_hash(Batch *batch, const Lane *lane);

void add_span(Batch *batch, int branch, Span span);
