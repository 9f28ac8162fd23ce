#include "engine/api/flow.h"

#include "engine/run/inspection.h"
#include "engine/sink/arrow_output.h"
#include "engine/sink/bursts.h"
#include "engine/sink/empty_nodes.h"
#include "engine/tools/summary.h"

typedef struct {
  Flow *flow;
  EventList events;
  Sink *host;
  bool delivered;
} Step;

Flow *flow_open(RfPool *pool, Session *session) {
  const char *output = session->options.output;
  Flow *flow = NEW(pool, Flow, 1);
  flow->pool = pool;
  flow->recording = whole_session(
      session, output ? run_writer_open(pool, output, &session->caller->cancelled) : NULL);
  if (output) flow->recorder = recorder_new(pool, &flow->recording);
  if (session->options.keep) flow->keeper = keeper_new(pool, session);
  flow->has_rows = NEW(pool, bool, session->graph->n_nodes);
  flow->working = rf_pool_new(pool);
  flow->awaits_pushes = session->feeds->host.pushes;
  if (flow->awaits_pushes) flow->pushes = pushes_new(flow->working, session->feeds, output != NULL);
  return flow;
}

static void stop_working(Flow *flow) {
  rf_pool_free(flow->working);
  flow->working = NULL;
  flow->ended = true;
}

static void take_step(void (*body)(void *step), Step *step) {
  Flow *flow = step->flow;
  RfFailure failure;
  if (rf_attempt(body, step, &failure)) return;
  stop_working(flow);
  flow->end = failure;
  flow->result = NULL;
  if (flow->recorder) recorder_abandon(flow->recorder, failure.message);
  rf_fail_again(&failure);
}

static void begin(void *step) {
  Flow *flow = ((Step *)step)->flow;
  const Session *session = flow->recording.session;
  const EventList events = flow->recorder ? recorder_begin(flow->recorder) : flow->recording.events;
  const bool pushed = flow->pushes != NULL, described = flow->recorder || flow->keeper;
  flow->job = job_start(
      flow->working, session,
      (JobPlan){.graph = session->graph,
                .batch_size = choose_batch_size(session->graph, session->machine,
                                                pushed ? INT32_MAX : events.count),
                .batches = {.cutflow = described && session->options.cutflow,
                            .timed = described,
                            .hashed = !session->options.on_gpu,
                            .stays_on_gpu = session->options.on_gpu,
                            .for_database = recorder_hook(flow->recorder),
                            .for_host = pushed || !flow->recorder ? arrow_hook(session->machine)
                                                                  : (BatchHook){0}},
                .reports_progress = !pushed});
  job_add(flow->job, events, NULL);
  if (flow->recorder && pushed) flow->bursts = in_bursts(flow->pool, recorder_sink(flow->recorder));
}

void flow_begin(Flow *flow) { take_step(begin, &(Step){.flow = flow}); }

static void add(void *context) {
  const Step *step = context;
  Flow *flow = step->flow;
  const Session *session = flow->recording.session;
  // A bad event among the pushed ones says nothing of those to come.
  if (flow->n_pushed < INSPECTED_EVENTS)
    inspect_events(flow->working, session->machine, session->graph, step->events);
  flow->n_pushed += step->events.count;
  job_add(flow->job, step->events, NULL);
}

void flow_add(Flow *flow, EventList events) {
  take_step(add, &(Step){.flow = flow, .events = events});
}

static void conclude(Flow *flow, RfStatus status, const char *message) {
  flow->end.status = (int)status;
  snprintf(flow->end.message, sizeof flow->end.message, "%s", message);
}

static void end(Flow *flow, bool complete) {
  stop_working(flow);
  if (!flow->recorder && complete && flow->n_events > flow->n_failed)
    warn_of_empty_nodes(flow->pool, flow->recording.graph, flow->has_rows);
  if (flow->recorder) {
    if (flow->bursts) flow->bursts->idle(flow->bursts);
    const RunOutcome outcome = recorder_end(flow->recorder, complete);
    flow->result = result_new(flow->pool);
    summarize_run(flow->result, &flow->recording, &outcome);
    conclude(flow, flow->result->status, flow->result->message);
    if (!complete && flow->pushes) conclude(flow, RF_FAILED, "interrupted");
  } else if (!complete) {
    conclude(flow, RF_FAILED, "interrupted");
  } else if (flow->n_failed) {
    conclude(flow, RF_FAILED_EVENTS,
             rf_text(flow->pool, "%s event%s failed; the first is %s",
                     rf_count_text(flow->pool, flow->n_failed), flow->n_failed == 1 ? "" : "s",
                     flow->first_failure));
  }
}

typedef struct {
  Sink sink;
  Flow *flow;
} Tally;

static void tally_batch(Sink *sink, Batch *batch) {
  Flow *flow = ((Tally *)sink)->flow;
  for (int e = 0; e < batch->record.n_events; e++) {
    const EventRecord *event = &batch->record.events[e];
    if (event->failure && flow->n_failed++ == 0)
      flow->first_failure =
          rf_text(flow->pool, "event %lld: %s", (long long)event->number, event->failure);
  }
  flow->n_events += batch->record.n_events;
  note_rows(batch->graph, &batch->record, flow->has_rows);
  if (flow->pushes) pushes_retire(flow->pushes, batch->record.n_events);
}

static void advance(void *context) {
  Step *step = context;
  Flow *flow = step->flow;
  Sink *database = flow->recorder ? recorder_sink(flow->recorder) : NULL;
  if (database && step->host && !flow->bursts) flow->bursts = in_bursts(flow->pool, database);
  Tally tally = {{tally_batch, NULL}, flow};
  // The host's is last: it must not be given a batch by a call that then fails.
  Sink *const sinks[] = {flow->bursts ? flow->bursts : database, &tally.sink,
                         flow->keeper ? keeper_sink(flow->keeper) : NULL, step->host};
  step->delivered = deliver_batch(flow->job, COUNT_OF(sinks), sinks);
  if (step->delivered) return;
  if (!flow->awaits_pushes || flow->recording.session->caller->cancelled)
    end(flow, !flow->awaits_pushes && job_is_done(flow->job));
}

bool flow_advance(Flow *flow, Sink *host) {
  Step step = {.flow = flow, .host = host};
  if (!flow->ended) take_step(advance, &step);
  return step.delivered;
}

static void interrupt(void *step) {
  Flow *flow = ((Step *)step)->flow;
  end(flow, !flow->awaits_pushes && job_is_done(flow->job));
}

void flow_interrupt(Flow *flow) {
  if (!flow->ended) take_step(interrupt, &(Step){.flow = flow});
}
