// What modules may ask and declare before the first event, and the pass that lets them.
#include "engine/graph/building.h"
#include "recoflow/tallies.h"

static Node *node_of(RfSetup *setup) { return (Node *)setup; }

void rf_setup_warn(RfSetup *setup, const char *format, ...) {
  const Node *node = node_of(setup);
  va_list arguments;
  va_start(arguments, format);
  const char *message = rf_text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  add_warning(node->graph->warnings, (Warning){node->name, message, message, false});
}

void rf_setup_reject(RfSetup *setup, const char *param, const char *format, ...) {
  const Node *node = node_of(setup);
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  // The deepest part of a path such as "pairs.b1_b2.inner" that the YAML has gives the line.
  const char *place = node->place;
  const Value *value = node->params.in_force;
  const RfNames path = rf_split_text(setup->pool, param, ".");
  for (int i = 0; i < path.count && member(value, path.items[i]); i++) {
    value = member(value, path.items[i]);
    place = value->place;
  }
  rf_fail(RF_USAGE, "%s: %s%s%s: %s", place, node->name, param ? "." : "", param ? param : "",
          cause);
}

// A port for one table that has a view knows only its columns.
static RfNames declared_names(const Node *node, const Wire *wire, const char *columns) {
  RfPool *pool = node->graph->pool;
  const RfNames names = rf_split_text(pool, columns, " ");
  const RfView *view = wire->port->view;
  for (int i = 0; i < names.count && table_taken(wire->port) && view; i++)
    if (!view_has(view, names.items[i]))
      reject_module(node, wire->port->name, "the column '%s' is not in its view", names.items[i]);
  return names;
}

const char *rf_setup_name(RfSetup *setup) { return node_of(setup)->name; }

int rf_setup_n_inputs(RfSetup *setup) { return node_of(setup)->n_wires; }

bool rf_setup_has(RfSetup *setup, int input, const char *columns) {
  const Node *node = setting_up(setup, __func__);
  const Wire *wire = input_of(node, input);
  const RfNames names = declared_names(node, wire, columns);
  if (!wire->from || wire->from->omitted) return false;
  for (int i = 0; i < names.count; i++) {
    const int column = rf_find_column(wire->from->type, names.items[i]);
    if (column < 0 || !has_column(wire->from->present, column)) return false;
  }
  return true;
}

void rf_setup_need(RfSetup *setup, int input, const char *columns) {
  const Node *node = setting_up(setup, __func__);
  Wire *wire = input_of(node, input);
  const RfNames names = declared_names(node, wire, columns);
  for (int i = 0; i < names.count && wire->from; i++) need_column(node, wire, names.items[i]);
}

const RfTableType *rf_setup_input_type(RfSetup *setup, int input) {
  const Product *from = input_of(setting_up(setup, __func__), input)->from;
  return from ? from->type : NULL;
}

static const Product *origin_of(const Product *product) {
  while (product && (product->input || product->selected))
    product = (product->input ? product->input : product->selected)->from;
  return product;
}

bool rf_setup_same_table(RfSetup *setup, int input, int other) {
  const Node *node = setting_up(setup, __func__);
  const Product *origin = origin_of(input_of(node, input)->from);
  return origin && origin == origin_of(input_of(node, other)->from);
}

RfIdentifiers rf_setup_identifiers(RfSetup *setup, int input, const char *column) {
  const Product *from = input_of(preparing(setup, __func__), input)->from;
  if (!from || !from->identifiers || !rf_has_word(from->type->identified, column))
    return (RfIdentifiers){0};
  return (RfIdentifiers){from->identifiers->count, from->placed_identifiers,
                         from->identifiers->is_unsigned};
}

void rf_setup_add_column(RfSetup *setup, int output, RfColumn column) {
  const Node *node = setting_up(setup, __func__);
  Product *product = output_of(node, output);
  if (node->graph->phase != CONFIGURING)
    reject_module(node, product->type->name, "%s() belongs in configure()", __func__);
  if (column.type != TYPE_OPAQUE) column.size = rf_value_size(column.type);
  add_column(product, column);
  product->added |= column_bit(product->type->n_columns - 1);
}

void rf_setup_omit(RfSetup *setup, int output, const char *columns) {
  Product *product = output_of(setting_up(setup, __func__), output);
  product->own &= ~output_columns(product, columns);
  if (!columns) product->omitted = true;
}

void rf_setup_skip(RfSetup *setup) { setting_up(setup, __func__)->skipped = true; }

const void *rf_setup_constant(RfSetup *setup, const void *host, size_t bytes) {
  const Node *node = preparing(setup, __func__);
  const Backend *backend = node->graph->backend;
  void *memory = backend_allocate(setup->pool, backend, bytes);
  if (memory && bytes) backend->set_constant(backend, memory, host, bytes);
  const char *error = backend->error();
  if (!memory || error)
    rf_fail(RF_FAILED, "%s: cannot place %s of constants on %s: %s", node->name,
            rf_size_text(setup->pool, (double)bytes), backend->device,
            error ? error : "out of memory");
  return memory;
}

void rf_setup_cutflow(RfSetup *setup, int n_keys, const char *const *keys, int n_cuts,
                      const char *const *cuts) {
  Node *node = setting_up(setup, __func__);
  node->cutflow = (CutflowRecord){
      .node = node->name,
      .n_keys = keys ? n_keys : 1,
      .n_cuts = n_cuts,
      .keys = keys ? rf_pool_copy(setup->pool, keys, (size_t)n_keys * sizeof *keys) : NULL,
      .cuts = rf_pool_copy(setup->pool, cuts, (size_t)n_cuts * sizeof *cuts)};
}

void rf_setup_name_cuts(RfSetup *setup, int n_keys, const char *const *keys, const char *cuts) {
  const RfNames names = rf_split_text(setup->pool, cuts, " ");
  rf_setup_cutflow(setup, n_keys, keys, names.count, names.items);
}

void rf_setup_labels(RfSetup *setup, int output, const char *column, RfNames labels) {
  Node *node = setting_up(setup, __func__);
  const Product *product = output_of(node, output);
  output_columns(product, column);
  labels.items =
      rf_pool_copy(setup->pool, labels.items, (size_t)labels.count * sizeof *labels.items);
  *APPEND(setup->pool, node->labels, node->n_labels) =
      (LabelRecord){node->name, product->type->name, column, labels};
}

int rf_setup_metric(RfSetup *setup, RfMetric metric) {
  Node *node = setting_up(setup, __func__);
  const int number = node->n_metrics;
  *APPEND(setup->pool, node->metrics, node->n_metrics) = metric;
  for (int digit = 0; metric.exact && digit < N_DIGITS; digit++)
    *APPEND(setup->pool, node->metrics, node->n_metrics) = (RfMetric){
        metric.name, METRIC_DIGIT, .axis = "power", .low = DIGIT_BITS * digit + LOWEST_POWER};
  return number;
}

static void prepare_node(Node *node, bool diagnostics) {
  if (node->module->diagnostic && !diagnostics) node->skipped = true;
  check_inputs(node);
  if (node->module->prepare && !node->skipped) node->module->prepare(&node->setup);
  check_inputs(node);
  settle_outputs(node);
  for (Product *made = node->products; made < node->products + node->n_products; made++) {
    settle_host_type(made);
    if (made->identifiers)
      made->placed_identifiers =
          CONSTANT_ARRAY(&node->setup, made->identifiers->values, made->identifiers->count);
  }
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
    if (every_product) product->wanted |= own_public_columns(product);
    product->wanted |= product->decision;
    product->read |= product->wanted != 0;
    if (product->annotated) product->annotated->wanted |= product->wanted & ~product->own;
    if (product->selected)
      product->selected->needs |= product->wanted & product->selected->from->present;
  }
  for (int i = 0; i < node->n_wires && !node->skipped; i++) {
    Product *from = node->wires[i].from;
    if (!from) continue;
    node->wires[i].needs |= node->wires[i].if_present & from->present;
    from->wanted |= node->wires[i].needs;
    from->read = true;
  }
}

void graph_prepare(Graph *graph, Preparation preparation) {
  graph->phase = PREPARING;
  graph->backend = preparation.backend;
  graph->every_product = preparation.every_product;
  for (int i = 0; i < graph->n_nodes; i++) prepare_node(graph->nodes[i], preparation.diagnostics);
  settle_store(graph);
  for (int i = graph->n_nodes - 1; i >= 0; i--)
    pass_on_wants(graph->nodes[i], preparation.every_product);
  plan_stages(graph);
  graph->phase = RUNNING;
}
