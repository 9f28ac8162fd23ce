// Finding nodes, modules and tables in a graph. Every stage of building one rests on these.
#pragma once

#include "engine/graph/graph.h"

#define PLUGIN_HINT "If the module is a plug-in's, load that with --plugin PATH"

// NULL if the definition names no module and the node's name is not one.
const RfModule *module_of(const Graph *graph, const char *name, const Value *definition);
const Value *removed_definition(const Graph *graph, const char *name); // one of graph->removed
// Follows removed nodes to what passes through them. *table is NULL unless the reference names one.
Node *referenced_node(const Graph *graph, const Value *reference, const char *what,
                      const char **table);
Product *own_product(Node *node, const char *table); // NULL if it has none of this name
// The latest table of this name in or upstream of a node, or NULL.
Product *visible_product(Node *node, const char *table);
