// `when`, and nodes that combine filters: which events reach a node, and in which stage it runs.
#pragma once

#include "engine/graph/graph.h"

// The filter of a `when`; NULL if there is none, or it was removed.
Node *deciding_node(const Graph *graph, const Value *when, const char *what);

// Once its inputs and the filters that it waits for have theirs: fills `gates` and `round`.
void settle_gates(Node *node);
// Once it is known which nodes are skipped.
void plan_stages(Graph *graph);
