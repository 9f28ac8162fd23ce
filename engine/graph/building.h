// The steps of building a graph, for the files of this folder.
#pragma once

#include "engine/graph/gates.h"
#include "engine/graph/lookup.h"
#include "engine/graph/ports.h"

void read_source_keys(Node *node);
void read_simulation(Node *node); // a source's, once all nodes are wired

// Finds the node's inputs, first calling `require` on each node that it is wired to.
void wire_node(Node *node, void (*require)(Node *upstream, const Wire *wire, void *),
               void *context);
void check_inputs(Node *node);
// Works out the columns of the node's outputs, from those of its inputs.
void settle_outputs(Node *node);

void warn_of_unused_values(const Graph *graph);
// If every node that uses this entry of a map has its own, one of them. `copy` may be NULL.
const Node *keeper_of_entry(const Graph *graph, const ChainCopy *copy, const char *param,
                            const char *key);

void resolve_store(Graph *graph);
void settle_store(Graph *graph); // once the columns are final
