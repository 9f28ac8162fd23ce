// The rf_run calls: what a host gives before the first event, and its pushes and pulls.
#include "engine/api/call.h"
#include "engine/api/flow.h"
#include "engine/api/pipeline.h"
#include "engine/api/record.h"
#include "engine/api/tables.h"
#include "engine/run/pilot.h"
#include "engine/sink/arrow_output.h"
#include "engine/source/arrow_input.h"

struct RfRun {
  RfPool *pool;
  const RfPipeline *pipeline;
  Caller *caller;
  Options options;
  RfPool *inputs; // holds the caller's input tables until they are pushed
  RfPool *trial;  // what a call that was refused has left
  Flow *flow;     // NULL before the first event
  bool empty;     // the pushes ended before the first
};

// The arguments of any of the calls.
typedef struct {
  RfRun *run;
  const char *name, *value;
  HostTable table;
  const struct ArrowSchema *schema;
  struct ArrowSchema *schema_to_fill;
  struct ArrowDeviceArray *events;
  int64_t *n_events; // of a push of tables
  RfRecord **record;
} Arguments;

static RfStatus call(RfStatus (*body)(void *), Arguments arguments) {
  RfRun *run = arguments.run;
  const RfStatus status = library_call(run->pipeline->context, body, &arguments);
  rf_pool_free(run->trial);
  run->trial = NULL;
  return status;
}

// ---- Before the first event ----

static void *create(RfPool *pool, const void *given) {
  const RfPipeline *pipeline = given;
  RfRun *run = NEW(pool, RfRun, 1);
  *run = (RfRun){pool, pipeline, .caller = context_caller(pool, pipeline->context)};
  add_run_option(pool, &run->options, NULL, pipeline->name);
  for (int i = 0; i < pipeline->settings.count; i++)
    add_run_option(pool, &run->options, "set", pipeline->settings.items[i]);
  return run;
}

RfStatus rf_run_new(RfPipeline *pipeline, RfRun **run) {
  if (run) *run = NULL;
  if (!pipeline || !run) return refuse_null(__func__);
  return library_create(pipeline->context, create, pipeline, run);
}

static void require_unstarted(const RfRun *run, const char *what) {
  if (run->flow || run->empty)
    rf_fail(RF_USAGE, "'%s' comes too late: a run is set up before its first event", what);
}

static RfStatus set_option(void *arguments) {
  const Arguments *given = arguments;
  require_unstarted(given->run, given->name ? given->name : "input");
  add_run_option(given->run->pool, &given->run->options, given->name, given->value);
  return RF_OK;
}

RfStatus rf_run_set(RfRun *run, const char *option, const char *value) {
  if (!run || (!option && !value)) return refuse_null(__func__);
  return call(set_option, (Arguments){run, .name = option, .value = value});
}

static RfStatus add_table(void *arguments) {
  const Arguments *given = arguments;
  require_unstarted(given->run, given->table.name);
  give_table(given->run->pool, &given->run->caller->geometry, given->table);
  return RF_OK;
}

RfStatus rf_run_geometry(RfRun *run, const char *source, const char *table,
                         const struct ArrowSchema *schema, struct ArrowArray *array) {
  if (!run || !table || !schema || !array) return refuse_null(__func__);
  return call(add_table, (Arguments){run, .table = {source, table, schema, array}});
}

static RfStatus add_input(void *arguments) {
  const Arguments *given = arguments;
  RfRun *run = given->run;
  if (!run->flow || !run->flow->pushes) require_unstarted(run, given->table.name);
  if (!run->inputs) run->inputs = rf_pool_new(run->pool);
  give_table(run->inputs, &run->caller->inputs, given->table);
  return RF_OK;
}

RfStatus rf_run_input(RfRun *run, const char *source, const char *table,
                      const struct ArrowSchema *schema, struct ArrowArray *array) {
  if (!run || !table || !schema || !array) return refuse_null(__func__);
  return call(add_input, (Arguments){run, .table = {source, table, schema, array}});
}

// ---- Events ----

// In the trial pool, so that the host can mend what is refused and try again.
static Flow *open_flow(RfRun *run, const Arguments *first_push) {
  RfPool *pool = run->trial = rf_pool_new(run->pool);
  RunOptions options = read_run_options(pool, &run->options, STORAGE_ROWS, NULL);
  if (options.on_gpu && (options.output || options.keep || options.hash_nodes ||
                         rf_same_text(options.machine.backend, "cpu")))
    rf_fail(RF_USAGE, "results that stay on the GPU are neither hashed nor recorded: with on-gpu, "
                      "leave out output, keep, hash-nodes and the backend cpu");
  if (options.on_gpu) options.machine.backend = "cuda";
  HostInput host = {.pushes = first_push != NULL};
  if (first_push && first_push->events)
    host.first_batch = import_arrow_batch(pool, first_push->schema, first_push->events);
  if (first_push && options.resume)
    rf_fail(RF_USAGE, "resume is for events from files or the simulator, not for pushed ones");
  return flow_open(pool, session_open_with(pool, run->caller, &options, run->pipeline->yaml, host));
}

static void begin_flow(RfRun *run, Flow *flow) {
  run->flow = flow;
  run->trial = NULL;
  flow_begin(flow);
}

static RfStatus final_status(const Flow *flow) {
  if (flow->end.status != RF_OK) rf_fail_again(&flow->end);
  return RF_OK;
}

static bool names_events(const RfRun *run) {
  return has_option(&run->options, "input") || has_option(&run->options, "simulate") || run->inputs;
}

static RfStatus end_pushes(RfRun *run) {
  if (run->flow) run->flow->awaits_pushes = false;
  run->empty |= !run->flow && !names_events(run);
  return RF_OK;
}

static RfStatus push(void *arguments) {
  const Arguments *given = arguments;
  RfRun *run = given->run;
  Flow *flow = run->flow;
  if (!given->events && !given->n_events) return end_pushes(run);
  if (flow && flow->ended && flow->end.status == RF_FAILED) return final_status(flow);
  if (run->caller->cancelled) rf_fail(RF_FAILED, "interrupted");
  if (run->empty || (flow && (flow->ended || !flow->awaits_pushes)))
    rf_fail(RF_USAGE, "the run takes no more batches: %s",
            flow && !flow->pushes ? "it has events of its own" : "its input has ended");
  if (flow && !job_has_room(flow->job)) return RF_AGAIN;
  if (!flow) flow = open_flow(run, given);
  if (!flow->recording.session->feeds->host.first_batch != !given->events)
    rf_fail(RF_USAGE,
            "a run takes batches from rf_run_push() or from rf_run_push_input(), not from both");
  const EventList events = given->events ? pushes_add(flow->pushes, given->schema, given->events)
                                         : pushes_add_tables(flow->pushes, &run->caller->inputs);
  if (!run->flow) run_pilot(flow->recording.session, events);
  if (!run->flow) begin_flow(run, flow);
  flow_add(flow, events);
  pushes_own(flow->pushes, given->events, given->events ? NULL : run->inputs);
  if (given->events) return RF_OK;
  run->inputs = NULL;
  *given->n_events = events.count;
  return RF_OK;
}

RfStatus rf_run_push(RfRun *run, const struct ArrowSchema *schema,
                     struct ArrowDeviceArray *events) {
  if (!run || (events && !schema)) return refuse_null(__func__);
  return call(push, (Arguments){run, .schema = schema, .events = events});
}

RfStatus rf_run_push_input(RfRun *run, int64_t *n_events) {
  if (!run || !n_events) return refuse_null(__func__);
  const RfStatus status = call(push, (Arguments){run, .n_events = n_events});
  if (status == RF_AGAIN || (run->flow && !run->flow->pushes)) return status;
  rf_pool_free(run->inputs);
  run->inputs = NULL;
  run->caller->inputs = (GivenTables){0};
  return status;
}

static RfStatus start(void *arguments) {
  RfRun *run = ((Arguments *)arguments)->run;
  if (!run->flow && !run->empty) begin_flow(run, open_flow(run, NULL));
  return RF_OK;
}

RfStatus rf_run_start(RfRun *run) {
  return run ? call(start, (Arguments){.run = run}) : refuse_null(__func__);
}

static RfStatus pull(void *arguments) {
  const Arguments *given = arguments;
  RfRun *run = given->run;
  if (run->empty) return RF_END;
  if (!run->flow && !names_events(run) && run->caller->cancelled) rf_fail(RF_FAILED, "interrupted");
  if (!run->flow && !names_events(run)) return RF_AGAIN;
  start(arguments);
  ArrowSink host =
      arrow_sink(run->flow->recording.session->machine, given->schema_to_fill, given->events);
  if (flow_advance(run->flow, &host.sink)) return RF_OK;
  if (!run->flow->ended) return RF_AGAIN;
  if (run->flow->end.status != RF_FAILED_EVENTS) final_status(run->flow);
  return RF_END;
}

RfStatus rf_run_pull(RfRun *run, struct ArrowSchema *schema, struct ArrowDeviceArray *events) {
  if (schema) schema->release = NULL;
  if (events) events->array.release = NULL;
  if (!run || !events) return refuse_null(__func__);
  return call(pull, (Arguments){run, .schema_to_fill = schema, .events = events});
}

static RfStatus run_all(void *arguments) {
  RfRun *run = ((Arguments *)arguments)->run;
  if (run->empty) return RF_OK;
  start(arguments);
  run->flow->awaits_pushes = false;
  while (flow_advance(run->flow, NULL)) continue;
  return final_status(run->flow);
}

RfStatus rf_run_all(RfRun *run) {
  return run ? call(run_all, (Arguments){.run = run}) : refuse_null(__func__);
}

void rf_run_cancel(RfRun *run) {
  if (run) run->caller->cancelled = true;
}

RfResult *rf_run_result(RfRun *run) { return run && run->flow ? run->flow->result : NULL; }

static RfStatus take_record(void *arguments) {
  const Arguments *given = arguments;
  const Flow *flow = given->run->flow;
  if (!flow || !flow->keeper)
    rf_fail(RF_USAGE, "a record is of a run that has begun, with the option keep");
  *given->record = record_new(flow->keeper);
  return RF_OK;
}

RfStatus rf_run_record(RfRun *run, RfRecord **record) {
  if (record) *record = NULL;
  return run && record ? call(take_record, (Arguments){run, .record = record})
                       : refuse_null(__func__);
}

static void interrupt(void *flow) { flow_interrupt(flow); }

void rf_run_free(RfRun *run) {
  if (!run) return;
  if (run->flow) library_clean_up(run->pipeline->context, interrupt, run->flow);
  rf_pool_free(run->pool);
}
