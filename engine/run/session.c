#include "engine/run/session.h"

#include "engine/config/pipeline.h"

static Graph *prepared(const Session *session, Graph *graph) {
  feeds_attach(session->feeds, graph);
  graph_prepare(graph, (Preparation){&session->machine->backend, session->options.diagnostics,
                                     session->options.hash_nodes});
  return graph;
}

Session *session_open(RfPool *pool, const Caller *caller, const RunOptions *options,
                      const Value *pipeline) {
  Session *session = NEW(pool, Session, 1);
  *session = (Session){.caller = caller, .options = *options, .pool = pool};
  if (!pipeline) pipeline = load_pipeline(pool, options->pipeline);
  Graph *graph = graph_build(pool, caller->registry, pipeline, options->settings);
  EventOptions *events = &session->options.events;
  if (!events->simulate && events->inputs.count + events->geometries.count == 0)
    events->simulate = graph->simulate;
  const int threads = options->machine.threads;
  session->feeds = feeds_open(pool, graph, events, threads ? threads : usable_cores());
  session->machine = machine_open(pool, &options->machine, graph->n_nodes);
  session->graph = prepared(session, graph);
  return session;
}

Graph *session_variant(RfPool *pool, const Session *session, RfNames settings) {
  Graph *variant = graph_build(pool, session->caller->registry, session->graph->pipeline, settings);
  variant->quiet = true;
  return prepared(session, variant);
}

const Caller *default_caller(RfPool *pool) {
  Registry *registry = NEW(pool, Registry, 1);
  for (const RfModule *const *module = all_modules; *module; module++)
    *APPEND(pool, registry->modules, registry->n_modules) = *module;
  Caller *caller = NEW(pool, Caller, 1);
  caller->registry = registry;
  return caller;
}
