// Finds the rows for a run's event display.
#pragma once

#include "engine/run/caller.h"
#include "engine/store/database.h"

typedef struct {
  RfNames events;     // their numbers
  RfNames finished;   // those that did not fail
  StoredRun source;   // of the finished ones: the run, or a repetition of them
  RfNames lacking;    // the tables that the display draws and the source does not have
  bool is_partial;    // the source stored tables for some events, or some columns, only
  const char *remark; // for the reader
} Display;

// If the run did not store all that the display draws and `may_rerun`, computes the events again
// from the run's configuration and inputs. Where that fails, the remark says why.
Display display_of(RfPool *pool, const Caller *caller, StoredRun run, RfNames events,
                   bool may_rerun);
