// The stages of building a graph, for the files of this folder.
#pragma once

#include "engine/graph/ports.h"

// NULL if the definition names no module and the node's name is not one.
const RfModule *module_of(const Graph *graph, const char *name, const Value *definition);
void read_source_keys(Node *node);

// Finds the node's inputs, first calling `require` on each node that it is wired to.
void wire_node(Node *node, void (*require)(Node *upstream, const Wire *wire, void *),
               void *context);
// Follows removed nodes to what passes through them. *table is NULL unless the reference names one.
Node *referenced_node(const Graph *graph, const Value *reference, const char *what,
                      const char **table);
// The latest table of this name in or upstream of a node, or NULL.
Product *visible_product(Node *node, const char *table);
void check_inputs(Node *node);
// Works out the columns of the node's outputs, from those of its inputs.
void settle_outputs(Node *node);

void resolve_store(Graph *graph);
void settle_store(Graph *graph); // once the columns are final
