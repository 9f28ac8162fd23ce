// Finds the rows for a run's event display.
#pragma once

#include "engine/run/caller.h"
#include "engine/store/database.h"

typedef struct {
  StoredRun source; // the run, or a repetition of the event; db is NULL if there is no event
  int64_t event;
  const char *remark; // for the reader
} Display;

// If the run did not store all that the display draws and `may_rerun`, computes that one event
// again from the run's configuration and inputs. Where that fails, the remark says why.
Display display_of(RfPool *pool, const Caller *caller, StoredRun run, int64_t event,
                   bool may_rerun);
