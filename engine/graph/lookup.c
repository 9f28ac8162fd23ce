#include "engine/graph/lookup.h"

Node *find_node(const Graph *graph, const char *name) {
  for (int i = 0; i < graph->n_nodes; i++)
    if (rf_same_text(graph->nodes[i]->name, name)) return graph->nodes[i];
  return NULL;
}

const char *shared_setting(const Graph *graph, const char *setting, const ChainCopy **copy) {
  for (int i = -1; i < graph->n_copies; i++) {
    *copy = i < 0 ? NULL : &graph->copies[i];
    const char *start = *copy ? rf_text(graph->pool, "%s.shared.", (*copy)->path) : "shared.";
    if (strncmp(setting, start, strlen(start)) == 0) return setting + strlen(start);
  }
  *copy = NULL;
  return NULL;
}

const RfModule *module_of(const Graph *graph, const char *name, const Value *definition) {
  const Value *given = member(definition, "module");
  if (!given) return find_module(graph->registry, name);
  RfPool *pool = graph->pool;
  const char *what = rf_text(pool, "%s.module", name);
  const RfModule *module = find_module(graph->registry, expect_text(given, what));
  if (!module)
    reject_yaml(given, what, "unknown name '%.80s'; %s\n" PLUGIN_HINT, given->text,
                rf_suggest(pool, given->text, module_names(pool, graph->registry)));
  return module;
}

const Value *removed_definition(const Graph *graph, const char *name) {
  return find_member(member(graph->pipeline, "nodes"), name)->value->removed;
}

Node *parent_of(const Node *node) {
  return node->n_wires && node->wires[0].from ? node->wires[0].from->node : NULL;
}

Node *source_of(Node *node) {
  while (parent_of(node)) node = parent_of(node);
  return node;
}

Product *own_product(Node *node, const char *table) {
  for (int i = 0; i < node->n_products; i++)
    if (rf_same_text(node->products[i].type->name, table)) return &node->products[i];
  return NULL;
}

Product *visible_product(Node *node, const char *table) {
  for (; node; node = parent_of(node))
    if (own_product(node, table)) return own_product(node, table);
  return NULL;
}

// What was wired to the first input of a node before it was removed.
static const Value *passed_through(const Graph *graph, const char *name) {
  const Value *definition = removed_definition(graph, name);
  const RfModule *module = module_of(graph, name, definition);
  if (!module || !module->inputs || !module->inputs[0].name) return NULL;
  return member(member(definition, "inputs"), module->inputs[0].name);
}

Node *referenced_node(const Graph *graph, const Value *reference, const char *what,
                      const char **table) {
  RfPool *pool = graph->pool;
  *table = NULL;
  const Value *next = reference;
  for (int followed = 0; followed <= graph->removed.count; followed++) {
    const RfNames parts = rf_split_text(pool, expect_text(next, what), ".");
    if (parts.count < 1 || parts.count > 2)
      reject_yaml(next, what, "expected NODE or NODE.TABLE, found '%.80s'", next->text);
    if (parts.count == 2 && !*table) *table = parts.items[1];
    const char *name = parts.items[0];
    if (find_node(graph, name)) return find_node(graph, name);
    if (rf_find_name(graph->removed, name) < 0) {
      RfNames names = {0};
      for (int i = 0; i < graph->n_nodes; i++) rf_add_name(pool, &names, graph->nodes[i]->name);
      reject_yaml(next, what, "no node '%.80s'; %s", name, rf_suggest(pool, name, names));
    }
    next = passed_through(graph, name);
    if (!next)
      reject_yaml(reference, what, "'%s' was removed, and nothing passes through it", name);
  }
  reject_yaml(reference, what, "a cycle among removed nodes");
}

const Node *counting_node(const Product *product) {
  const int n_gates = product->node->gates.count;
  while (product && product != product->node->products) product = product->annotated;
  return product && product->node->gates.count == n_gates ? product->node : NULL;
}

const char *node_without_cuda(const Graph *graph) {
  for (int i = 0; i < graph->n_nodes; i++) {
    const Node *node = graph->nodes[i];
    const RfPlugin *plugin = plugin_of(graph->registry, node->module);
    if (plugin && !(plugin->targets >> TARGET_CUDA & 1) && !node->skipped)
      return rf_text(
          graph->pool,
          "the node %s is of the plug-in %s, which was built without CUDA; rebuild it with nvcc",
          node->name, plugin->name);
  }
  return NULL;
}
