// Where finished batches go: a database, or the host's memory.
#pragma once

#include "engine/run/job.h"

// Each kind keeps what it needs after this.
typedef struct Sink {
  // Batches come in order. A sink that keeps one beyond the call retains it.
  void (*take)(struct Sink *sink, Batch *batch);
  // No batch has come for a while: a time to let others use what the sink holds. May be NULL.
  void (*idle)(struct Sink *sink);
} Sink;

// Gives the job's next batch to each sink that is not NULL; false if the job has none left.
bool deliver_batch(Job *job, int n_sinks, Sink *const *sinks);
