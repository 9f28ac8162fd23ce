// Keeps several batches in flight, one branch to a lane, and delivers them in order.
#pragma once

#include "engine/run/batch.h"

typedef struct {
  const Graph *graph;
  Machine *machine;
  EventList events;
  int batch_size;
  int n_lanes; // 0 is all of the machine's
  bool cutflow, timed, hashed;
  bool endless;                // go round the events until told to stop
  const Loaded *const *loaded; // by batch, if the events were loaded beforehand

  // On the calling thread. False starts no more batches; those under way are still delivered.
  bool (*deliver)(void *context, Batch *batch);
  void (*idle)(void *context); // when no batch has come for a while; may be NULL
  void *context;
} Job;

// False if it was interrupted before the last event.
bool run_job(const Job *job);

// --batch, or the sources' choice, made smaller where there are too few events for all lanes.
int choose_batch_size(const Graph *graph, const Machine *machine, int64_t n_events);

// From now on Ctrl-C and SIGTERM end jobs after whole batches. A second signal kills.
void catch_interruptions(void);
bool was_interrupted(void);
