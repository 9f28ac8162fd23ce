// Typed constants: what a node publishes for the nodes below it.
#include "engine/graph/ports.h"

static Constant *own_constant(const Node *node, const char *type) {
  for (int i = 0; i < node->n_constants; i++)
    if (rf_same_text(node->constants[i]->type, type)) return node->constants[i];
  return NULL;
}

static void expect_size(const Node *node, const Constant *constant, size_t size) {
  if (constant->size != size)
    reject_module(node, NULL, "its type %s has %zu bytes, but that which %s publishes has %zu",
                  constant->type, size, constant->node->name, constant->size);
}

void *rf_setup_publish(RfSetup *setup, const char *type, size_t size, RfMakeConstant *make) {
  Node *node = setting_up(setup, __func__);
  Constant *constant = own_constant(node, type);
  if (!constant) {
    constant = NEW(setup->pool, Constant, 1);
    *constant = (Constant){node, type, size, rf_pool_alloc(setup->pool, 1, size), make};
    *APPEND(setup->pool, node->constants, node->n_constants) = constant;
  }
  expect_size(node, constant, size);
  return constant->value;
}

static Constant *constant_above(const Node *node, const char *type) {
  for (int i = 0; i < node->n_wires; i++) {
    if (!node->wires[i].from || node->wires[i].port->carried) continue;
    const Node *before = node->wires[i].from->node;
    Constant *found = own_constant(before, type);
    if (!found) found = constant_above(before, type);
    if (found) return found;
  }
  return NULL;
}

void settle_host_type(Product *product) {
  static const char name[] = "RfIdentifiers";
  const RfTableType *type = product->host_type = product->type;
  const Constant *constant = own_constant(product->node, name);
  if (!constant) constant = constant_above(product->node, name);
  const RfIdentifiers *identifiers = constant ? constant->value : NULL;
  if (!type->identified || !identifiers || !identifiers->values) return;
  RfPool *pool = product->node->graph->pool;
  RfColumn *columns = rf_pool_copy(pool, type->columns, (size_t)type->n_columns * sizeof *columns);
  FOR_COLUMNS (column, type, rf_column_set(type, type->identified)) {
    columns[column].type = identifiers->is_unsigned ? TYPE_U64 : TYPE_I64;
    columns[column].size = sizeof(int64_t);
  }
  RfTableType *wide = rf_pool_copy(pool, type, sizeof *type);
  wide->columns = columns;
  product->host_type = wide;
  product->identifiers = identifiers;
}

const void *rf_setup_find(RfSetup *setup, const char *type, size_t size, bool required) {
  const Node *node = setting_up(setup, __func__);
  Constant *constant = constant_above(node, type);
  if (!constant && !required) return NULL;
  if (!constant)
    rf_fail(RF_USAGE,
            "%s: %s (module %s): it needs the constant %s, which no node before it publishes%s",
            node->place, node->name, node->module->name, type,
            node->graph->phase == CONFIGURING ? " in configure()" : "");
  expect_size(node, constant, size);
  RfMakeConstant *make = constant->make;
  constant->make = NULL;
  if (make) make(&constant->node->setup, constant->value);
  return constant->value;
}
