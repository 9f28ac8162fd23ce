// What a command says when a run is over.
#pragma once

#include "engine/sink/recording.h"

// Prints what was found, the rate, the slowest nodes and where the results are. Returns the exit
// status, which counts the failed events of a resumed run's earlier part too.
RfStatus print_summary(RfPool *pool, const Recording *recording, const RunOutcome *outcome);

// "NVIDIA H100, cuda back end, 8 streams"
const char *machine_text(RfPool *pool, const Machine *machine);
const char *rate_text(RfPool *pool, double rate);
const char *plural(RfPool *pool, int64_t count, const char *noun); // "1 event", "2,000 events"
