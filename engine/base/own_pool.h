// Objects that own their pool, such as a batch or a handle of recoflow.h.
#pragma once

#include "recoflow/pool.h"

typedef void *Maker(RfPool *pool, const void *given);

// Returns make(pool, given) for a new pool under `parent`, which may be NULL. If that fails, the
// pool is freed first.
void *make_in_own_pool(RfPool *parent, Maker *make, const void *given);
