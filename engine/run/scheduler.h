// A queue of batches that lives as long as its machine. Threads take them, one branch to a thread,
// and they come back in the order in which they were put. One thread puts and takes.
#pragma once

#include "engine/run/batch.h"

typedef struct Scheduler Scheduler;

// A thread starts when there is first work for it, and ends with the pool.
Scheduler *scheduler_open(RfPool *pool, Machine *machine);

// While the queue is empty: leaves the work to so many threads, or for 0 to all.
void scheduler_use_threads(Scheduler *scheduler, int n_threads);

// The queue is bounded, and with it the memory of batches in flight.
bool scheduler_has_room(const Scheduler *scheduler);
bool scheduler_is_empty(const Scheduler *scheduler);

// Takes the batch over, even if it fails.
void scheduler_put(Scheduler *scheduler, Batch *batch);
// The oldest batch, which is then the caller's; NULL if it is not finished within so many seconds.
Batch *scheduler_take(Scheduler *scheduler, double seconds);

// Drops the batches that no thread has begun.
void scheduler_withdraw(Scheduler *scheduler);
