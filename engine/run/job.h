// Events on their way through one graph: a job cuts them into batches, keeps the session's queue
// full, and hands the batches back in order. A session has one job at a time.
#pragma once

#include "engine/run/session.h"

typedef struct {
  const Graph *graph;
  int batch_size; // the most; unless they are preloaded, batches shrink where they prove too large
  int n_threads;  // 0 is all of the machine's
  BatchOptions batches;
  bool endless; // go round the events until run_job()'s take() returns false
  bool reports_progress;
} JobPlan;

typedef struct Job Job;

// When the pool goes, the batches under way are awaited and dropped.
Job *job_start(RfPool *pool, const Session *session, JobPlan plan);

// `loaded` is NULL, or the events by batch (preload.h). Both must last until their batches are
// back.
void job_add(Job *job, EventList events, const Loaded *const *loaded);
bool job_has_room(const Job *job); // for job_add(), unless it is the first

bool job_is_done(const Job *job); // every event that was added has come back

// False if job_next() would have to wait longer than this.
bool job_wait(Job *job, double seconds);
// The next batch, which lasts until the next call; NULL if none is left. Fails if the batch did.
Batch *job_next(Job *job);

// A whole job: calls take(context, batch) for each batch in order, until that returns false and the
// batches under way are back. Fails if it is cancelled before its end.
void run_job(RfPool *pool, const Session *session, JobPlan plan, EventList events,
             const Loaded *const *loaded, bool (*take)(void *context, Batch *batch), void *context);

// --batch, or the sources' choice, made smaller for large events and where there are too few for
// all threads.
int choose_batch_size(const Graph *graph, const Machine *machine, int64_t n_events);
