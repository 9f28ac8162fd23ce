// Saves simulated events as a data set that -i and -g read.
#pragma once

#include "engine/config/options.h"
#include "engine/run/caller.h"
#include "engine/tools/table_writer.h"

// Events go to FOLDER and the geometry to FOLDER/geometry; with several sources, to FOLDER/NODE.
// Returns the options that read them back.
const char *export_simulation(RfPool *pool, const Caller *caller, const RunOptions *options,
                              Destination to);
