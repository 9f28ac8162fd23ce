// What modules may ask and declare before the first event, and the pass that lets them.
#include "engine/graph/stages.h"

static Node *node_of(Setup *setup) { return (Node *)setup; }

void setup_warn(Setup *setup, const char *format, ...) {
  const Node *node = node_of(setup);
  va_list arguments;
  va_start(arguments, format);
  const char *message = text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  if (!node->graph->quiet) notice("warning: %s: %s", node->name, message);
}

void setup_reject(Setup *setup, const char *param, const char *format, ...) {
  const Node *node = node_of(setup);
  va_list arguments;
  va_start(arguments, format);
  const char *cause = text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  // The deepest part of a path such as "pairs.b1_b2.inner" that the YAML has gives the line.
  const char *place = node->place;
  const Value *value = node->params.in_force;
  const Names path = split_text(setup->pool, param, ".");
  for (int i = 0; i < path.count && member(value, path.items[i]); i++) {
    value = member(value, path.items[i]);
    place = value->place;
  }
  fail(STATUS_USAGE, "%s: %s%s%s: %s", place, node->name, param ? "." : "", param ? param : "",
       cause);
}

bool setup_has(Setup *setup, int input, const char *columns) {
  const Product *from = node_of(setup)->wires[input].from;
  return from && !from->omitted && !(column_set(from->port->type, columns) & ~from->present);
}

void setup_need(Setup *setup, int input, const char *columns) {
  Wire *wire = &node_of(setup)->wires[input];
  if (wire->from) wire->needs |= column_set(wire->from->port->type, columns);
}

const TableType *setup_input_type(Setup *setup, int input) {
  const Product *from = node_of(setup)->wires[input].from;
  return from ? from->port->type : NULL;
}

void setup_omit(Setup *setup, int output, const char *columns) {
  Product *product = &node_of(setup)->products[output];
  product->own &= ~column_set(product->port->type, columns);
  if (!columns) product->omitted = true;
}

void setup_skip(Setup *setup) { node_of(setup)->skipped = true; }

const Setup *setup_upstream(Setup *setup, const Module *module) {
  const Node *node = node_of(setup);
  for (int i = 0; i < node->n_wires; i++) {
    if (!node->wires[i].from || node->wires[i].port->carried) continue;
    Node *before = node->wires[i].from->node;
    const Setup *found =
        before->module == module ? &before->setup : setup_upstream(&before->setup, module);
    if (found) return found;
  }
  return NULL;
}

const void *setup_constant(Setup *setup, const void *host, size_t bytes) {
  const Node *node = node_of(setup);
  const Backend *backend = node->graph->backend;
  void *memory = backend->allocate(bytes ? bytes : 1);
  if (memory) pool_defer(setup->pool, backend->release, memory);
  if (memory && bytes) backend->set_constant(memory, host, bytes);
  const char *error = backend->error();
  if (!memory || error)
    fail(STATUS_FAILED, "%s: cannot place %s of constants on %s: %s", node->name,
         size_text(setup->pool, (double)bytes), backend->device, error ? error : "out of memory");
  return memory;
}

void setup_cutflow(Setup *setup, int n_keys, const char *const *keys, int n_cuts,
                   const char *const *cuts) {
  Node *node = node_of(setup);
  node->cutflow = (CutflowRecord){
      .node = node->name,
      .n_keys = keys ? n_keys : 1,
      .n_cuts = n_cuts,
      .keys = keys ? pool_copy(setup->pool, keys, (size_t)n_keys * sizeof *keys) : NULL,
      .cuts = pool_copy(setup->pool, cuts, (size_t)n_cuts * sizeof *cuts)};
}

void setup_labels(Setup *setup, int output, const char *column, Names labels) {
  Node *node = node_of(setup);
  labels.items = pool_copy(setup->pool, labels.items, (size_t)labels.count * sizeof *labels.items);
  *APPEND(setup->pool, node->labels, node->n_labels) =
      (LabelRecord){node->name, node->products[output].port->type->name, column, labels};
}

int setup_metric(Setup *setup, Metric metric) {
  Node *node = node_of(setup);
  *APPEND(setup->pool, node->metrics, node->n_metrics) = metric;
  return node->n_metrics - 1;
}

static void prepare_node(Node *node, bool diagnostics) {
  if (node->module->diagnostic && !diagnostics) node->skipped = true;
  check_inputs(node);
  if (node->module->prepare && !node->skipped) node->module->prepare(&node->setup);
  check_inputs(node);
  settle_outputs(node);
  if (node->skipped) return;
  Graph *graph = node->graph;
  node->first_count = graph->n_counts;
  graph->n_counts += 1 + node->counters.count;
  node->cutflow.first = graph->cutflow_size;
  graph->cutflow_size += node->cutflow.n_keys * (node->cutflow.n_cuts + 1);
  node->first_metric = graph->n_metrics;
  graph->n_metrics += node->n_metrics;
}

// From the last node back, so that each knows what is asked of it before it asks.
static void pass_on_wants(Node *node, bool every_product) {
  for (int i = 0; i < node->n_products; i++) {
    Product *product = &node->products[i];
    if (product->omitted) continue;
    if (every_product) product->wanted |= product->own & public_columns(product->port->type);
    product->read |= product->wanted != 0;
    if (product->annotated) product->annotated->wanted |= product->wanted & ~product->own;
  }
  for (int i = 0; i < node->n_wires && !node->skipped; i++) {
    Product *from = node->wires[i].from;
    if (!from) continue;
    from->wanted |= node->wires[i].needs;
    from->read = true;
  }
}

void graph_prepare(Graph *graph, Preparation preparation) {
  graph->backend = preparation.backend;
  graph->every_product = preparation.every_product;
  for (int i = 0; i < graph->n_nodes; i++) prepare_node(graph->nodes[i], preparation.diagnostics);
  settle_store(graph);
  for (int i = graph->n_nodes - 1; i >= 0; i--)
    pass_on_wants(graph->nodes[i], preparation.every_product);
}
