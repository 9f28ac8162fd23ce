// Warns of a node that leaves nothing in any event of a run.
#pragma once
#include "engine/graph/graph.h"

// `has_rows` is by node.
void note_rows(const Graph *graph, const BatchRecord *batch, bool *has_rows);
void warn_of_empty_nodes(RfPool *pool, const Graph *graph, const bool *has_rows);
