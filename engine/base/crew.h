// Threads that take chores in turn while those who gave them go on. They start when there is work
// and end when there is none. Any thread may give chores, and a chore may give others.
#pragma once

#include <stdbool.h>

#include "recoflow/pool.h"

typedef struct Crew Crew;
typedef struct Chore Chore;

// A crew of one has no thread: each chore is done by the first who waits for it.
Crew *crew_new(RfPool *pool, int n_threads);

// Counts the caller among those who keep the crew busy, until the pool is cleared.
void crew_join(RfPool *pool, Crew *crew);
int crew_share(const Crew *crew); // the threads for each of them, rounded up

// The chore ends with the pool, which must go before the crew's: it is dropped, or waited for if it
// has begun. `scratch` lasts for one call of the body.
Chore *chore_new(RfPool *pool, Crew *crew, void (*body)(RfPool *scratch, void *context),
                 void *context);
void chore_start(Chore *chore); // a chore that is finished may start again
// Does the chore here if nobody has begun it. If it failed, so does each call.
void chore_finish(Chore *chore);
// Whether its pool is waiting to go. A long chore should look now and then.
bool chore_is_dropped(const Chore *chore);
