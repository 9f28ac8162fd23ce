// A prepared graph in the database's terms.
#pragma once

#include "engine/config/options.h"
#include "engine/graph/graph.h"

RunRecord *describe_run(RfPool *pool, const Graph *graph, const RunOptions *options);
OutputRecord describe_output(const KeptTable *kept);
// A copy that refers to nothing else, and so may outlast the graph and its modules.
RunRecord *copy_run_record(RfPool *pool, const RunRecord *from);
