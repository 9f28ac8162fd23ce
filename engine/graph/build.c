// From a pipeline's YAML to nodes in the order of their wires.
#include "engine/config/pipeline.h"
#include "engine/graph/building.h"

// Candidates in one step of one event: far above the busiest real events, and seconds of work.
#define DEFAULT_WORK_LIMIT 4000000000

enum { UNSEEN = -1, IN_PROGRESS = -2 };

static RfNames node_names(RfPool *pool, const Value *nodes, const char *except) {
  RfNames names = {0};
  for (int i = 0; i < nodes->count; i++)
    if (!rf_same_text(nodes->members[i].key, except))
      rf_add_name(pool, &names, nodes->members[i].key);
  return names;
}

static void check_node_keys(RfPool *pool, const MapEntry *entry, const RfModule *module) {
  for (int i = 0; i < entry->value->count; i++) {
    const MapEntry *key = &entry->value->members[i];
    if (find_param(module->params, key->key) && !rf_has_word(NODE_KEYS, key->key))
      rf_fail(RF_USAGE, "%s: %s: '%s' is a parameter and belongs under `params`", key->place,
              entry->key, key->key);
  }
  RfNames keys =
      rf_split_text(pool, module->source ? NODE_KEYS : "module inputs when params simulation", " ");
  // A node that was a source removes that key.
  const MapEntry *tables = find_member(entry->value, "tables");
  if (tables && tables->value->kind == VALUE_NULL) rf_add_name(pool, &keys, "tables");
  expect_keys(pool, entry->value, entry->key, keys);
}

static Node *new_node(Graph *graph, const Value *nodes, const MapEntry *entry) {
  RfPool *pool = graph->pool;
  check_name(entry, "a node");
  const RfModule *module = module_of(graph, entry->key, expect_map(entry->value, entry->key));
  if (!module)
    rf_fail(RF_USAGE,
            "%s: %s: a new node needs a `module`. If you meant another node: %s\n" PLUGIN_HINT,
            entry->place, entry->key,
            rf_suggest(pool, entry->key, node_names(pool, nodes, entry->key)));
  check_node_keys(pool, entry, module);

  Node *node = NEW(pool, Node, 1);
  *node = (Node){.graph = graph,
                 .name = entry->key,
                 .place = entry->place,
                 .module = module,
                 .yaml = entry->value,
                 .number = UNSEEN,
                 .counters = counted_names(pool, module)};
  while (module->outputs && module->outputs[node->n_products].type) node->n_products++;
  node->products = NEW(pool, Product, node->n_products);
  for (int i = 0; i < node->n_products; i++) {
    node->products[i] =
        (Product){.node = node, .port = &module->outputs[i], .number = graph->n_products++};
    if (module->outputs[i].decision) node->decision = &node->products[i];
  }
  return node;
}

static void configure_node(Node *node) {
  RfPool *pool = node->graph->pool;
  const RfModule *module = node->module;
  const Node *parent = parent_of(node);
  for (int i = 0; i < node->n_wires; i++)
    node->blind |= node->wires[i].from && node->wires[i].from->node->blind;
  for (int i = 0; i < node->n_wires && !node->blind; i++) bind_input(node, &node->wires[i]);
  check_inputs(node);
  for (int i = 0; i < node->n_products; i++) bind_output(&node->products[i]);
  node->params = bind_params(pool, module->params, module->params_size,
                             (ParamSources){node->name, node->place, member(node->yaml, "params"),
                                            member(node->graph->pipeline, "shared"),
                                            parent ? parent->params.records : NULL, node->of_copy});
  node->setup = (RfSetup){pool, node->params.values, rf_pool_alloc(pool, 1, module->state_size)};
  if (module->source) read_source_keys(node);
  void (*configure)(RfSetup *) = node->blind ? module->check : module->configure;
  if (configure && !node->skipped) configure(&node->setup);
  check_inputs(node);
  settle_outputs(node);
}

// A node that is being wired, and the wire that led to it.
typedef struct Visit {
  const Node *node;
  const Wire *wire;
  const struct Visit *reader;
} Visit;

typedef struct {
  int n_done;
  Node **done;
  const Visit *current;
} Ordering;

// Any wire of a cycle may be the wrong one, so each is named with its line.
static _Noreturn void reject_cycle(const Visit *last) {
  RfPool *pool = last->node->graph->pool;
  const char *wires = "";
  for (const Visit *at = last; at->wire && (at == last || at->node != last->node); at = at->reader)
    wires = rf_text(pool, "\n  %s: %s reads %s%s", at->wire->reference->place,
                    at->reader->node->name, at->node->name, wires);
  rf_fail(RF_USAGE, "the inputs form a cycle:%s", wires);
}

static void visit(Node *node, const Wire *wire, void *context) {
  Ordering *ordering = context;
  const Visit here = {node, wire, ordering->current};
  if (node->number == IN_PROGRESS) reject_cycle(&here);
  if (node->number != UNSEEN) return;
  node->number = IN_PROGRESS;
  ordering->current = &here;
  wire_node(node, visit, ordering);
  const Value *when = member(node->yaml, "when");
  node->when = deciding_node(node->graph, when, rf_text(node->graph->pool, "%s.when", node->name));
  if (node->when) visit(node->when, &(Wire){.reference = when}, ordering);
  configure_node(node);
  for (int i = 0; i < node->n_operands; i++)
    visit(node->operands[i].filter, &(Wire){.reference = node->yaml}, ordering);
  settle_gates(node);
  ordering->current = here.reader;
  node->number = ordering->n_done;
  ordering->done[ordering->n_done++] = node;
}

static void join_branches(Graph *graph, int from, int into) {
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->branch == from) graph->nodes[i]->branch = into;
}

static void find_branches(Graph *graph) {
  for (int i = 0; i < graph->n_nodes; i++) graph->nodes[i]->branch = -1 - i;
  for (int i = 0; i < graph->n_nodes; i++) {
    const Node *node = graph->nodes[i];
    for (int w = 0; w < node->n_wires; w++)
      if (node->wires[w].from)
        join_branches(graph, node->branch, node->wires[w].from->node->branch);
    if (node->when) join_branches(graph, node->branch, node->when->branch);
    for (int o = 0; o < node->n_operands; o++)
      join_branches(graph, node->branch, node->operands[o].filter->branch);
  }
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->branch < 0)
      join_branches(graph, graph->nodes[i]->branch, graph->n_branches++);
}

// A shared name may belong to a module that is not in the graph, so that nodes can be removed.
static void check_shared(const Graph *graph, const Value *shared) {
  RfPool *pool = graph->pool;
  RfNames known = {0};
  for (int m = 0; m < graph->registry->n_modules; m++) {
    const RfModule *module = graph->registry->modules[m];
    const RfParam *tables[] = {module->params, simulation_params(module)};
    for (int t = 0; t < COUNT_OF(tables); t++)
      for (const RfParam *param = tables[t]; param && param->name; param++)
        rf_add_name(pool, &known, param->name);
  }
  expect_keys(pool, shared, "shared", known);
}

static int64_t positive_setting(const Value *pipeline, const char *key, int64_t fallback) {
  const Value *value = member(pipeline, key);
  if (value && expect_integer(value, key) < 1) reject_yaml(value, key, "must be at least 1");
  return value ? expect_integer(value, key) : fallback;
}

static bool hides(const Value *params, const char *name) {
  return member(params, name) && member(params, name)->kind != VALUE_MAP;
}

// What keeps the value that `copy` shares, or the whole pipeline if that is NULL, from one of a
// node's tables of parameters: its own value, or a nearer copy's, unless that is a map that merges.
static const char *hidden_by(const Node *node, const ChainCopy *copy, bool simulation,
                             const char *name) {
  const Graph *graph = node->graph;
  if (hides(member(node->yaml, simulation ? "simulation" : "params"), name))
    return rf_text(graph->pool, "%s%s", node->name, simulation ? ".simulation" : "");
  const Node *below = simulation && node->source ? node->source->described_at : NULL;
  if (below && hides(member(below->yaml, "simulation"), name))
    return rf_text(graph->pool, "%s.simulation", below->name);
  for (int i = 0; i < graph->n_copies && &graph->copies[i] != copy; i++)
    if (in_copy(&graph->copies[i], node->name) && hides(graph->copies[i].shared, name))
      return rf_text(graph->pool, "%s.shared", graph->copies[i].path);
  return NULL;
}

// Resolved YAML has every default as a node's own value, so a rerun easily meets this.
static void check_has_effect(const Graph *graph, const char *setting) {
  const ChainCopy *copy;
  const char *below = shared_setting(graph, setting, &copy), *owner = NULL;
  const RfNames path = rf_split_text(graph->pool, below, ". =");
  if (path.count < 2) return;
  const char *name = path.items[0];
  if (!member(copy ? copy->shared : member(graph->pipeline, "shared"), name)) return;
  const Node *keeper = keeper_of_entry(graph, copy, name, path.items[1]);
  if (keeper)
    rf_fail(RF_USAGE, "--set %s: has no effect, since a node's own value wins; set %s.%s.%s",
            setting, keeper->name, name, path.items[1]);
  for (int i = 0; i < graph->n_nodes; i++) {
    const Node *node = graph->nodes[i];
    if (copy && !in_copy(copy, node->name)) continue;
    const Value *tables[] = {node->source ? node->source->simulation.in_force : NULL,
                             node->params.in_force};
    for (int t = 0; t < COUNT_OF(tables); t++) {
      if (!member(tables[t], name)) continue;
      owner = hidden_by(node, copy, t == 0, name);
      if (!owner) return;
    }
  }
  if (owner)
    rf_fail(RF_USAGE, "--set %s: has no effect, since a %s's own value wins; set %s.%s", setting,
            rf_ends_with(owner, ".shared") ? "copy" : "node", owner, name);
  rf_fail(RF_USAGE, "--set %s: no node of this %s has the parameter %s", setting,
          copy ? "copy" : "pipeline", name);
}

static bool has_source(const Graph *graph) {
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->source) return true;
  return false;
}

static Graph *build(RfPool *pool, const Registry *registry, const Value *pipeline, RfNames settings,
                    Warnings *warnings, const Survey *surveys) {
  const Value *written = apply_settings(pool, pipeline, settings);
  const FlatPipeline flat = flatten_pipeline(pool, written);
  pipeline = flat.pipeline;
  Graph *graph = NEW(pool, Graph, 1);
  *graph = (Graph){.pool = pool,
                   .registry = registry,
                   .written = written,
                   .settings = settings,
                   .pipeline = pipeline,
                   .n_copies = flat.n_copies,
                   .copies = flat.copies,
                   .warnings = warnings,
                   .surveys = surveys,
                   .work_limit = positive_setting(pipeline, "work_limit", DEFAULT_WORK_LIMIT),
                   .simulate = positive_setting(pipeline, "simulate", 0)};
  if (member(pipeline, "description")) expect_text(member(pipeline, "description"), "description");
  const Value *nodes = expect_map(member(pipeline, "nodes"), "nodes");
  for (int i = 0; i < count_of(nodes); i++) {
    const MapEntry *entry = &nodes->members[i];
    if (entry->value->kind != VALUE_NULL) {
      Node *node = new_node(graph, nodes, entry);
      node->of_copy = shared_in_copies(pool, &flat, node->name);
      *APPEND(pool, graph->nodes, graph->n_nodes) = node;
    } else if (entry->value->removed) {
      rf_add_name(pool, &graph->removed, entry->key);
    } else {
      rf_fail(RF_USAGE, "%s: there is no node '%.80s' to remove; %s", entry->place, entry->key,
              rf_suggest(pool, entry->key, node_names(pool, nodes, entry->key)));
    }
  }
  check_shared(graph, member(pipeline, "shared"));
  for (int i = 0; i < flat.n_copies; i++) check_shared(graph, flat.copies[i].shared);
  if (graph->n_nodes == 0) reject_yaml(pipeline, "pipeline", "it has no `nodes`");

  Ordering ordering = {.done = NEW(pool, Node *, graph->n_nodes)};
  for (int i = 0; i < graph->n_nodes; i++) visit(graph->nodes[i], NULL, &ordering);
  graph->nodes = ordering.done;
  if (!has_source(graph)) reject_yaml(nodes, "nodes", "none of them is a source of events");
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->source) read_simulation(graph->nodes[i]);
  for (int i = 0; i < settings.count; i++) check_has_effect(graph, settings.items[i]);
  warn_of_unused_values(graph);
  find_branches(graph);
  resolve_store(graph);
  return graph;
}

Graph *graph_build(RfPool *pool, const Registry *registry, const Value *pipeline,
                   RfNames settings) {
  return build(pool, registry, pipeline, settings, warnings_new(pool), NULL);
}

Graph *graph_surveyed(const Graph *graph, const Survey *surveys) {
  Graph *surveyed =
      build(graph->pool, graph->registry, graph->written, (RfNames){0}, graph->warnings, surveys);
  // Only now is it known which names are columns, and which are constants.
  for (int i = 0; i < graph->settings.count; i++)
    check_has_effect(surveyed, graph->settings.items[i]);
  return surveyed;
}

Graph *graph_variant(RfPool *pool, const Graph *graph, RfNames settings) {
  Warnings *warnings = warnings_new(pool);
  warnings->quiet = true;
  for (int i = 0; i < graph->warnings->count; i++)
    if (graph->warnings->items[i].of_input) add_warning(warnings, graph->warnings->items[i]);
  return build(pool, graph->registry, graph->written, settings, warnings, graph->surveys);
}
