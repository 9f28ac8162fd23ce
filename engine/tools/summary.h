// What a recorded run found, as the tables of a result.
#pragma once

#include "engine/sink/recording.h"
#include "engine/store/result.h"

// Adds `machine`, `found`, `metrics`, `observed`, `slowest` and `run`, and concludes the result.
// Its status counts the failed events of a resumed run's earlier part too.
void summarize_run(RfResult *result, const Recording *recording, const RunOutcome *outcome);

void describe_machine(RfResult *result, const Machine *machine); // as the table `machine`
