// Takes each stage of a batch's branch through loading, upload, its nodes and download.
#pragma once

#include "engine/run/batch.h"

// One of the machine's threads.
typedef struct {
  Machine *machine;
  int number;
  size_t upload_hint; // bytes for each event of its next batch's input
} Worker;

// Halves the batch until it loads and fits a lane; an event that does not alone is marked as
// failed.
void compute_branch(Batch *batch, int branch, Worker *worker);
// Once all branches are computed: if one has summed over an event that failed in another
// or in a later stage, computes them again without the failed events.
void leave_out_failed_events(Batch *batch, Worker *worker);
