// Setting up a stored run again, from the database alone.
#pragma once

#include "engine/config/options.h"
#include "engine/store/database.h"

typedef struct {
  RunOptions options; // with default scheduling
  const Value *pipeline;
} Replay;

// Nothing in the result refers to the database, which may then be closed.
Replay read_replay(RfPool *pool, StoredRun run);
