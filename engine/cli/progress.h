// What a terminal shows of long work, and how a signal ends it.
#pragma once

#include "recoflow.h"
#include "recoflow/pool.h"

// Draws the context's progress. From its first report until the pool goes, Ctrl-C and SIGTERM call
// cancel(work), which ends the work after whole batches. Before that, or a second time, they kill.
void follow_work(RfPool *pool, RfContext *context, void (*cancel)(void *work), void *work);

double clock_seconds(void);
