// Ports' views bound to their tables' columns, and the checks of a module's calls on them.
#pragma once

#include "engine/graph/graph.h"

// A mistake in a module's code, at one of its ports unless that is NULL.
_Noreturn void reject_module(const Node *node, const char *port, const char *format, ...)
    PRINTF_LIKE(3);

// The node of a setup. These refuse a call of `function` in the wrong phase.
Node *setting_up(RfSetup *setup, const char *function);
Node *preparing(RfSetup *setup, const char *function);

// These refuse a number that is no port's.
Wire *input_of(const Node *node, int input);
Product *output_of(const Node *node, int output);

void expect_view(const Node *node, const char *port, const RfView *declared, RfViewAt given);
void expect_file_view(const Node *node, const RfFileTable *table, RfViewAt given);

// Once the wire has its table: binds the port's view, and needs its required columns.
void bind_input(const Node *node, Wire *wire);
void need_column(const Node *node, Wire *wire, const char *name);

// Once the node's inputs are bound: gives the product its table type, and binds the port's view.
void bind_output(Product *product);
void add_column(Product *product, RfColumn column);
const char *why_not_added(const RfTableType *type, const char *name); // NULL if it may be
void append_column(RfPool *pool, RfTableType *type, RfColumn column);
RfColumn row_number_column(const char *name);
// Refuses names that the output does not have. "*" is all.
RfColumnSet output_columns(const Product *product, const char *names);

// What an output's descriptor says that it writes, without a graph.
typedef struct {
  RfTableType type;
  RfColumnSet columns;
} WrittenColumns;
WrittenColumns written_columns(RfPool *pool, const RfOutput *port);

// After its node's prepare(): fills `host_type` and `identifiers`.
void settle_host_type(Product *product);
