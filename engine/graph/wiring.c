// Ports: which table each input reads, and which columns it will find there.
#include "engine/graph/building.h"

static Product *wired_product(const Wire *wire, Node *from, const char *table, const char *what) {
  RfPool *pool = from->graph->pool;
  const RfTableType *type = table_taken(wire->port);
  Product *product = from->n_products ? &from->products[0] : NULL;
  if (table)
    product = visible_product(from, table);
  else if (type && own_product(from, type->name))
    product = own_product(from, type->name);
  if (!product) {
    RfNames names = {0};
    for (int i = 0; from->products && i < from->n_products; i++)
      rf_add_name(pool, &names, from->products[i].type->name);
    reject_yaml(wire->reference, what, "%s has no output '%.80s'; %s", from->name,
                table ? table : "", rf_suggest(pool, table ? table : "", names));
  }
  const bool direct = strncmp(wire->reference->text, from->name, strlen(from->name)) == 0;
  if (type && !rf_same_text(product->type->name, type->name))
    reject_yaml(wire->reference, what, "the port takes a table of type %s, but %s gives %s%s",
                type->name, from->name, product->type->name,
                direct ? ""
                       : rf_text(pool, " (%s was removed; remove this node too, or wire it anew)",
                                 wire->reference->text));
  return product;
}

static void add_wires(Node *node, const RfInput *port, const Value *given) {
  RfPool *pool = node->graph->pool;
  const bool listed = port->several && given && given->kind == VALUE_LIST && given->count > 0;
  for (int i = 0; i < (listed ? given->count : 1); i++)
    *APPEND(pool, node->wires, node->n_wires) =
        (Wire){.port = port, .reference = listed ? given->members[i].value : given};
}

// Row numbers in a carried table would not fit the rows that are left.
static void check_not_selected(const Node *node, const Product *carried) {
  for (const Node *above = parent_of(node); above; above = parent_of(above)) {
    if (above->n_products && above->products->selected)
      rf_fail(RF_USAGE, "%s: %s: it reads %s with all rows of its input, so it cannot follow %s",
              node->place, node->name, carried->type->name, above->name);
    if (above == carried->node) return;
  }
}

void wire_node(Node *node, void (*require)(Node *upstream, const Wire *wire, void *),
               void *context) {
  RfPool *pool = node->graph->pool;
  const Value *inputs = member(node->yaml, "inputs");
  RfNames wired = {0};
  for (const RfInput *port = node->module->inputs; port && port->name; port++) {
    if (!port->carried) rf_add_name(pool, &wired, port->name);
    add_wires(node, port, member(inputs, port->name));
  }
  if (node->module->combines_filters) return; // its `inputs` give names to filters
  expect_keys(pool, inputs, rf_text(pool, "%s.inputs", node->name), wired);

  for (int i = 0; i < node->n_wires; i++) {
    Wire *wire = &node->wires[i];
    const RfInput *port = wire->port;
    if (port->type && port->carried) {
      wire->from = visible_product(parent_of(node), port->type->name);
      if (wire->from) check_not_selected(node, wire->from);
    } else if (wire->reference) {
      const char *what = rf_text(pool, "%s.inputs.%s", node->name, port->name), *table;
      Node *from = referenced_node(node->graph, wire->reference, what, &table);
      require(from, wire, context);
      wire->from = wired_product(wire, from, table, what);
    } else if (!port->optional) {
      rf_fail(RF_USAGE, "%s: %s: the port '%s' is not wired; add `inputs: {%s: NODE}`", node->place,
              node->name, port->name, port->name);
    }
  }
}

// The first module that writes one of these columns, as a hint.
static const char *hint_at_writer(const Graph *graph, const char *table, RfNames columns) {
  for (int m = 0; m < graph->registry->n_modules; m++)
    for (const RfOutput *port = graph->registry->modules[m]->outputs; port && port->type; port++) {
      if (!rf_same_text(port->type->name, table)) continue;
      const WrittenColumns written = written_columns(graph->pool, port);
      FOR_COLUMNS (column, &written.type, written.columns)
        if (rf_find_name(columns, written.type.columns[column].name) >= 0)
          return rf_text(graph->pool, "; the module %s writes such columns",
                         graph->registry->modules[m]->name);
    }
  return "";
}

// A diagnostic node steps aside when it lacks something; any other must have what it reads.
void check_inputs(Node *node) {
  RfPool *pool = node->graph->pool;
  for (int i = 0; i < node->n_wires && !node->skipped && !node->blind; i++) {
    Wire *wire = &node->wires[i];
    if (wire->from && wire->from->omitted && wire->port->optional) wire->from = NULL;
    if (!wire->from && wire->port->optional) continue;
    const bool absent = !wire->from || wire->from->omitted;
    const RfColumnSet lacking = absent ? 0 : wire->needs & ~wire->from->present;
    if (!absent && !lacking && wire->unknown.count == 0) continue;
    node->skipped = node->module->diagnostic;
    if (node->skipped) return;
    const char *place = wire->reference ? wire->reference->place : node->place;
    if (absent)
      rf_fail(RF_USAGE, "%s: %s: nothing before this node gives the table '%s' that it reads",
              place, node->name, wire->port->type ? wire->port->type->name : wire->port->name);
    const RfTableType *type = wire->from->type;
    RfNames names = rf_column_names(pool, type, lacking);
    for (int n = 0; n < wire->unknown.count; n++) rf_add_name(pool, &names, wire->unknown.items[n]);
    rf_fail(RF_USAGE, "%s: %s: %s.%s has no column %s%s", place, node->name, wire->from->node->name,
            type->name, rf_join_names(pool, names, ", "),
            hint_at_writer(node->graph, type->name, names));
  }
}

void settle_outputs(Node *node) {
  for (int i = 0; i < node->n_products; i++) {
    Product *product = &node->products[i];
    product->annotated = product->input ? product->input->from : NULL;
    if (node->skipped || (product->port->annotates && !product->annotated)) product->omitted = true;
    if (product->selected) {
      const Product *from = product->selected->from;
      const RfColumnSet lacking = rf_column_set(from->type, "*") & ~from->present;
      product->own = rf_public_columns(product->type) & ~lacking;
    }
    if (product->omitted) product->own = 0;
    product->present = product->own;
    if (product->annotated && !product->omitted) product->present |= product->annotated->present;
  }
}
