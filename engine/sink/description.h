// A prepared graph in the database's terms.
#pragma once

#include "engine/config/options.h"
#include "engine/graph/graph.h"

RunRecord *describe_run(RfPool *pool, const Graph *graph, const RunOptions *options);
OutputRecord describe_output(const KeptTable *kept);
