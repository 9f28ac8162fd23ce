#include "engine/run/session.h"

#include "engine/base/allowance.h"
#include "engine/base/log.h"
#include "engine/config/pipeline.h"
#include "engine/run/inspection.h"
#include "engine/run/pilot.h"

static Graph *prepared(const Session *session, Graph *graph) {
  feeds_attach(session->feeds, graph);
  graph_prepare(graph, (Preparation){&session->machine->backend, session->options.diagnostics,
                                     session->options.hash_nodes});
  return graph;
}

typedef struct {
  Session *session;
  HostInput host;
} Opening;

static void warn_of_unused(GivenTables given) {
  for (int i = 0; i < given.count; i++)
    if (!given.items[i].used) warning("nothing reads %s", given.items[i].content->place);
}

static void open_inputs_and_machine(void *context) {
  Session *session = ((Opening *)context)->session;
  const HostInput host = ((Opening *)context)->host;
  RfPool *pool = session->pool;
  Graph *graph = session->graph;
  EventOptions *events = &session->options.events;
  if (!events->simulate && !host.pushes &&
      events->inputs.count + events->geometries.count + host.geometry.count + host.inputs.count ==
          0)
    events->simulate = graph->simulate;
  graph = session->graph = graph_for_inputs(graph, events, host);
  const int threads = session->options.machine.threads;
  session->feeds = feeds_open(pool, graph, events, host, threads ? threads : usable_cores());
  if (session->options.output) session->hashes = start_hashing(pool, session->feeds, NULL);
  session->options.machine.obstacle = node_without_cuda(graph);
  session->machine = machine_open(pool, &session->options.machine, graph->n_nodes);
  prepared(session, graph);
  warn_of_unused(host.geometry);
  warn_of_unused(host.inputs);
  const EventList all = session->feeds->events;
  const char *fault = inspect_events(pool, session->machine, graph, all);
  // A small shard says too little about the whole run.
  if (fault && (!events->n_shards || all.count >= INSPECTED_EVENTS)) rf_fail(RF_USAGE, "%s", fault);
}

Session *session_open_with(RfPool *pool, const Caller *caller, const RunOptions *options,
                           const Value *pipeline, HostInput host) {
  Session *session = NEW(pool, Session, 1);
  *session = (Session){.caller = caller, .options = *options, .pool = pool};
  if (!pipeline) pipeline = load_pipeline(pool, options->pipeline);
  session->graph = graph_build(pool, caller->registry, pipeline, options->settings);
  host.readers = caller->readers;
  host.geometry = caller->geometry;
  host.inputs = caller->inputs;
  keep_logged_warnings(session->graph->warnings, open_inputs_and_machine,
                       &(Opening){session, host});
  session->scheduler = scheduler_open(pool, session->machine);
  run_pilot(session, session->feeds->events);
  return session;
}

Session *session_open(RfPool *pool, const Caller *caller, const RunOptions *options,
                      const Value *pipeline) {
  return session_open_with(pool, caller, options, pipeline, (HostInput){0});
}

Graph *session_variant(RfPool *pool, const Session *session, RfNames settings) {
  return prepared(session, graph_variant(pool, session->graph, settings));
}
