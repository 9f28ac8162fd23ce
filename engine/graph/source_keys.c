// The keys of a source node: `simulation` and `optional`, beside `tables`.
#include "engine/graph/building.h"
#include "engine/graph/table_keys.h"

// Without a description of its detector a simulator is left unbound, and only --simulate fails.
static bool is_described(const RfSimulator *simulator, const Value *own, const Value *shared,
                         const Value *of_copy) {
  for (const RfParam *param = simulator->params; !own && param && param->name; param++)
    if (!param->fallback && !member(shared, param->name) && !member(of_copy, param->name))
      return false;
  return true;
}

void read_source_keys(Node *node) {
  RfPool *pool = node->graph->pool;
  node->source = NEW(pool, SourceKeys, 1);
  const Value *optional = member(node->yaml, "optional");
  node->source->optional =
      optional && expect_bool(optional, rf_text(pool, "%s.optional", node->name));
  if (!reads_any_table(node->module)) read_table_requests(node, node->module->source->tables);
}

// A node that was a source in the pipeline that this one extends leaves its key to the new source.
static const Value *simulation_of_chain(const Node *source) {
  const Graph *graph = source->graph;
  const Value *merged = NULL;
  source->source->described_at = source;
  for (int i = graph->n_nodes - 1; i >= 0; i--) {
    const Value *own = member(graph->nodes[i]->yaml, "simulation");
    if (!own || source_of(graph->nodes[i]) != source) continue;
    if (!merged) source->source->described_at = graph->nodes[i];
    merged = merge_values(graph->pool, merged, own, false);
  }
  return merged;
}

void read_simulation(Node *node) {
  RfPool *pool = node->graph->pool;
  const RfSource *source = node->module->source;
  const Value *own = simulation_of_chain(node);
  const Value *shared = member(node->graph->pipeline, "shared");
  if (own && !source->simulator) reject_yaml(own, node->name, "this source has no simulator");
  if (source->simulator && is_described(source->simulator, own, shared, node->of_copy))
    node->source->simulation =
        bind_params(pool, source->simulator->params, source->simulator->params_size,
                    (ParamSources){rf_text(pool, "%s.simulation", node->name), node->place, own,
                                   shared, node->params.records, node->of_copy});
}
