#include "engine/graph/gates.h"

#include "engine/graph/lookup.h"
#include "engine/graph/ports.h"

Node *deciding_node(const Graph *graph, const Value *when, const char *what) {
  const char *table;
  if (!when || rf_find_name(graph->removed, expect_text(when, what)) >= 0) return NULL;
  Node *node = referenced_node(graph, when, what, &table);
  if (!is_filter(node))
    reject_yaml(when, what, "%s is no filter: it accepts no events", node->name);
  return node;
}

// ---- The filters that a node combines ----

static Node *combining(RfSetup *setup, const char *function) {
  Node *node = setting_up(setup, function);
  if (!node->module->combines_filters || node->graph->phase != CONFIGURING)
    reject_module(node, NULL, "%s() belongs in configure() of a module that `combines_filters`",
                  function);
  return node;
}

// A name is one of the node's `inputs`, or else a filter's: that of the innermost copy first.
static void list_operands(Node *node) {
  const Graph *graph = node->graph;
  RfPool *pool = graph->pool;
  const char *what = rf_text(pool, "%s.inputs", node->name);
  const Value *inputs = expect_map(member(node->yaml, "inputs"), what);
  for (int i = 0; i < count_of(inputs); i++) {
    const MapEntry *entry = &inputs->members[i];
    if (entry->value->kind == VALUE_NULL) continue;
    Node *filter = deciding_node(graph, entry->value, what);
    if (filter) *APPEND(pool, node->nameable, node->n_nameable) = (Operand){entry->key, filter};
  }
  for (int c = 0; c <= graph->n_copies; c++) {
    const ChainCopy *copy = c < graph->n_copies ? &graph->copies[c] : NULL;
    for (int n = 0; n < graph->n_nodes && (!copy || in_copy(copy, node->name)); n++) {
      Node *filter = graph->nodes[n];
      if (!is_filter(filter) || filter == node || (copy && !in_copy(copy, filter->name))) continue;
      *APPEND(pool, node->nameable, node->n_nameable) =
          (Operand){filter->name + (copy ? strlen(copy->name) + 1 : 0), filter};
    }
  }
}

RfNames rf_setup_filters(RfSetup *setup) {
  Node *node = combining(setup, __func__);
  if (node->n_nameable == 0) list_operands(node);
  RfNames names = {0};
  for (int i = 0; i < node->n_nameable; i++)
    rf_add_name(setup->pool, &names, node->nameable[i].name);
  return names;
}

int rf_setup_read_filter(RfSetup *setup, const char *name) {
  Node *node = combining(setup, __func__);
  const int found = rf_find_name(rf_setup_filters(setup), name);
  if (found < 0) reject_module(node, NULL, "'%s' is none of rf_setup_filters()", name);
  for (int i = 0; i < node->n_operands; i++)
    if (rf_same_text(node->operands[i].name, name)) return i;
  *APPEND(setup->pool, node->operands, node->n_operands) = node->nameable[found];
  return node->n_operands - 1;
}

// ---- Gates and stages ----

static bool has_node(NodeList list, const Node *node) {
  for (int i = 0; i < list.count; i++)
    if (list.items[i] == node) return true;
  return false;
}

static void add_gate(Node *node, const Node *filter) {
  if (!has_node(node->gates, filter))
    *APPEND(node->graph->pool, node->gates.items, node->gates.count) = filter;
}

static void inherit_gates(Node *node, const Node *from, int rounds_later) {
  for (int i = 0; i < from->gates.count; i++) add_gate(node, from->gates.items[i]);
  node->round = max_i32(node->round, from->round + rounds_later);
}

void settle_gates(Node *node) {
  for (int w = 0; w < node->n_wires; w++)
    if (node->wires[w].from) inherit_gates(node, node->wires[w].from->node, 0);
  if (node->when) {
    inherit_gates(node, node->when, 1);
    add_gate(node, node->when);
  }
  for (int i = 0; i < node->n_operands; i++)
    node->round = max_i32(node->round, node->operands[i].filter->round + 1);
}

static bool belongs_to(const Node *node, const Node *leader) {
  bool same = !node->skipped && node->branch == leader->branch && node->round == leader->round &&
              node->gates.count == leader->gates.count;
  for (int i = 0; same && i < node->gates.count; i++)
    same = has_node(leader->gates, node->gates.items[i]);
  return same;
}

// `leader` is the first of its own nodes.
static void add_stage(Graph *graph, const Node *leader) {
  RfPool *scratch = rf_pool_new(graph->pool);
  bool *runs = NEW(scratch, bool, graph->n_nodes);
  Stage stage = {graph->n_stages, leader->branch, leader->gates, {0}};
  for (int n = graph->n_nodes - 1; n >= 0; n--) {
    Node *node = graph->nodes[n];
    if (belongs_to(node, leader)) node->stage = stage.number;
    runs[n] = node->stage == stage.number || (runs[n] && !node->skipped);
    for (int w = 0; w < node->n_wires && runs[n]; w++)
      if (node->wires[w].from) runs[node->wires[w].from->node->number] = true;
  }
  for (int n = 0; n < graph->n_nodes; n++)
    if (runs[n]) *APPEND(graph->pool, stage.nodes.items, stage.nodes.count) = graph->nodes[n];
  *APPEND(graph->pool, graph->stages, graph->n_stages) = stage;
  rf_pool_free(scratch);
}

void plan_stages(Graph *graph) {
  int last_round = 0;
  for (int n = 0; n < graph->n_nodes; n++) {
    graph->nodes[n]->stage = -1;
    last_round = max_i32(last_round, graph->nodes[n]->round);
  }
  for (int round = 0; round <= last_round; round++)
    for (int n = 0; n < graph->n_nodes; n++) {
      const Node *node = graph->nodes[n];
      if (node->round == round && node->stage < 0 && !node->skipped) add_stage(graph, node);
    }
}
