// A queue of batches that lives as long as its machine. Lanes take them, one branch to a lane, and
// they come back in the order in which they were put. One thread puts and takes.
#pragma once

#include "engine/run/batch.h"

typedef struct Scheduler Scheduler;

// A lane's thread starts when there is first work for it, and ends with the pool.
Scheduler *scheduler_open(RfPool *pool, Machine *machine);

// While the queue is empty: leaves the work to so many lanes, or for 0 to all.
void scheduler_use_lanes(Scheduler *scheduler, int n_lanes);

// The queue is bounded, and with it the memory of batches in flight.
bool scheduler_has_room(const Scheduler *scheduler);
bool scheduler_is_empty(const Scheduler *scheduler);

// Takes the batch over, even if it fails.
void scheduler_put(Scheduler *scheduler, Batch *batch);
// The oldest batch, which is then the caller's; NULL if it is not finished within so many seconds.
Batch *scheduler_take(Scheduler *scheduler, double seconds);

// Drops the batches that no lane has begun.
void scheduler_withdraw(Scheduler *scheduler);
