#include "engine/run/preload.h"

#include "engine/run/gating.h"

const Loaded *const *preload(RfPool *pool, Machine *machine, const Graph *graph, EventList events,
                             int batch_size, size_t max_bytes) {
  RfPool *own = rf_pool_new(pool);
  const int64_t n_batches = (events.count + batch_size - 1) / batch_size;
  const Loaded **batches = NEW(own, const Loaded *, n_batches);
  size_t *size_hints = NEW(own, size_t, graph->n_nodes), bytes = 0;
  for (int64_t b = 0; b < n_batches; b++) {
    const int64_t first = b * batch_size, left = events.count - first;
    const EventList batch = {left < batch_size ? left : batch_size, events.items + first};
    Loaded *loaded = NEW(own, Loaded, (1 + graph->n_stages) * graph->n_nodes);
    for (int n = 0; n < graph->n_nodes; n++) {
      if (!graph->nodes[n]->module->source) continue;
      const LoadPlan plan = {machine, graph->nodes[n], .events = batch};
      // The first load tells the size, so that the one we keep is in one piece as in a long run.
      RfPool *trial = rf_pool_new(own);
      if (b == 0) load_source(trial, plan, &size_hints[n]);
      rf_pool_free(trial);
      loaded[n] = load_source(own, plan, &size_hints[n]);
      bytes += loaded_bytes(&loaded[n]);
    }
    batches[b] = loaded;
    if ((double)bytes / (double)(b + 1) * (double)n_batches > (double)max_bytes) {
      rf_pool_free(own);
      return NULL;
    }
  }
  return batches;
}

typedef struct {
  RfPool *pool;
  Machine *machine;
  size_t *size_hints; // by node
} StageLoading;

static bool load_stages(void *context, Batch *batch) {
  const StageLoading *loading = context;
  const Graph *graph = batch->graph;
  for (const Stage *stage = graph->stages; stage < graph->stages + graph->n_stages; stage++) {
    const EventList events =
        selected_events(batch->pool, batch, admitted_events(batch->pool, batch, stage));
    if (events.count == 0 || events.count == batch->events.count) continue;
    Loaded *loaded = (Loaded *)batch->loaded + stage_loaded_at(graph, stage);
    FOR_NODES (node, stage)
      if (node->source)
        loaded[node->number] =
            load_source(loading->pool, (LoadPlan){loading->machine, node, .events = events},
                        &loading->size_hints[node->number]);
  }
  return true;
}

void preload_stages(RfPool *pool, const Session *session, JobPlan plan, EventList events,
                    const Loaded *const *loaded) {
  const Graph *graph = session->graph;
  bool gated = false;
  for (int s = 0; s < graph->n_stages; s++) gated |= graph->stages[s].gates.count > 0;
  StageLoading loading = {pool, session->machine, NEW(pool, size_t, graph->n_nodes)};
  if (gated) run_job(pool, session, plan, events, loaded, load_stages, &loading);
}

static bool same_params(RfPool *pool, const BoundParams *a, const BoundParams *b) {
  return !a->in_force || rf_same_text(yaml_text(pool, a->in_force), yaml_text(pool, b->in_force));
}

static bool sources_alike(RfPool *pool, const Node *source, const Node *other) {
  for (int p = 0; p < source->n_products; p++)
    if (source->products[p].wanted != other->products[p].wanted ||
        source->products[p].read != other->products[p].read)
      return false;
  return same_params(pool, &source->params, &other->params) &&
         same_params(pool, &source->source->simulation, &other->source->simulation);
}

bool loads_alike(RfPool *pool, const Graph *graph, const Graph *variant) {
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *source = graph->nodes[n], *other = find_node(variant, source->name);
    if (source->module->source && (other->number != n || !sources_alike(pool, source, other)))
      return false;
  }
  return true;
}
