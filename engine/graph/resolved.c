// A graph written back as YAML: removed nodes are bypassed and defaults are spelt out.
#include "engine/graph/graph.h"

static const Value *port_name(RfPool *pool, const Product *product) {
  return new_scalar(pool, rf_text(pool, "%s.%s", product->node->name, product->type->name), NULL);
}

static void put_unless_empty(RfPool *pool, Value *map, const char *key, const Value *value) {
  if (value && (value->kind == VALUE_SCALAR || value->count > 0)) put_member(pool, map, key, value);
}

static const Value *resolved_node(RfPool *pool, Node *node) {
  Value *map = new_value(pool, VALUE_MAP, NULL), *inputs = new_value(pool, VALUE_MAP, NULL);
  Value *several = new_value(pool, VALUE_LIST, NULL);
  for (int i = 0; i < node->n_wires; i++) {
    const RfInput *port = node->wires[i].port;
    const Product *from = node->wires[i].from;
    if (!node->wires[i].reference || !from) continue;
    const Value *name = from == from->node->products ? new_scalar(pool, from->node->name, NULL)
                                                     : port_name(pool, from);
    if (port->several) add_item(pool, several, name);
    put_member(pool, inputs, port->name, several->count > 1 ? several : name);
  }
  for (const Operand *read = node->operands; read < node->operands + node->n_operands; read++)
    if (!rf_same_text(read->name, read->filter->name))
      put_member(pool, inputs, read->name, new_scalar(pool, read->filter->name, NULL));
  put_member(pool, map, "module", new_scalar(pool, node->module->name, NULL));
  put_unless_empty(pool, map, "inputs", inputs);
  if (node->when) put_member(pool, map, "when", new_scalar(pool, node->when->name, NULL));
  put_unless_empty(pool, map, "optional", member(node->yaml, "optional"));
  put_unless_empty(pool, map, "tables", member(node->yaml, "tables"));
  put_unless_empty(pool, map, "params", node->params.resolved);
  // It stays where it was, since on the source it would hide a `--set` of that key.
  const SourceKeys *keys = source_of(node)->source;
  if (keys && keys->described_at == node)
    put_unless_empty(pool, map, "simulation", keys->simulation.resolved);
  return map;
}

static const Value *resolved_entry(RfPool *pool, const Product *product, const StoreEntry *entry) {
  const Value *name = port_name(pool, product);
  const Value *columns = member(entry->yaml, "columns");
  if (!columns && !entry->when) return name;
  Value *map = new_value(pool, VALUE_MAP, NULL);
  put_member(pool, map, "table", name);
  if (columns) put_member(pool, map, "columns", columns);
  if (entry->when) put_member(pool, map, "when", new_scalar(pool, entry->when->name, NULL));
  return map;
}

const Value *resolved_pipeline(RfPool *pool, const Graph *graph) {
  Value *pipeline = new_value(pool, VALUE_MAP, NULL);
  put_unless_empty(pool, pipeline, "description", member(graph->pipeline, "description"));
  put_unless_empty(pool, pipeline, "simulate", member(graph->pipeline, "simulate"));
  put_member(pool, pipeline, "work_limit",
             new_scalar(pool, rf_text(pool, "%lld", (long long)graph->work_limit), NULL));
  put_unless_empty(pool, pipeline, "shared", member(graph->pipeline, "shared"));
  Value *nodes = new_value(pool, VALUE_MAP, NULL), *store = new_value(pool, VALUE_LIST, NULL);
  for (int i = 0; i < graph->n_nodes; i++)
    put_member(pool, nodes, graph->nodes[i]->name, resolved_node(pool, graph->nodes[i]));
  const Value *entries = as_list(pool, member(graph->pipeline, "store"));
  for (int e = 0; e < count_of(entries); e++)
    for (const KeptTable *kept = graph->stored; kept < graph->stored + graph->n_stored; kept++)
      for (int i = 0; i < kept->n_entries; i++)
        if (kept->entries[i].yaml == entries->members[e].value)
          add_item(pool, store, resolved_entry(pool, kept->product, &kept->entries[i]));
  put_member(pool, pipeline, "nodes", nodes);
  put_member(pool, pipeline, "store", store);
  return pipeline;
}
