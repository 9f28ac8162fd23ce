// Which events of a run the display shows.
#pragma once

#include "engine/store/database.h"

// Their numbers, in the order of display. `ranges` is the option --event, or NULL. Without it they
// are those of `earlier`, another run's, that this run has; or else its first that are not empty.
RfNames choose_events(RfPool *pool, StoredRun run, const char *ranges, RfNames earlier);

// Those of them that did not fail.
RfNames finished_events(RfPool *pool, StoredRun run, RfNames events);
