#include "engine/run/inspection.h"

enum { SAMPLED_EVENTS = 100 };

typedef struct {
  RfPool *pool;
  LoadPlan plan;
} Trial;

static void load(void *context) {
  const Trial *trial = context;
  const Loaded loaded = load_source(trial->pool, trial->plan, NULL);
  for (int i = 0; trial->plan.inspecting && i < loaded.n_warnings; i++)
    add_warning(trial->plan.source->graph->warnings, loaded.warnings[i]);
}

static bool loads(Trial trial, RfFailure *failure) {
  trial.pool = rf_pool_new(trial.pool);
  const bool done = rf_attempt(load, &trial, failure);
  rf_pool_free(trial.pool);
  if (!done && failure->status != RF_USAGE && failure->status != STATUS_TOO_MUCH_WORK)
    rf_fail_again(failure);
  return done;
}

// Tries events one by one, from the first to the last in even steps.
static const char *inspect_sound_events(Trial trial, EventList all) {
  const int64_t n_tried = all.count < SAMPLED_EVENTS ? all.count : SAMPLED_EVENTS;
  EventList sound = {0, NEW(trial.pool, Event, INSPECTED_EVENTS)};
  const char *fault = NULL;
  RfFailure failure;
  for (int64_t i = 0; i < n_tried && sound.count < INSPECTED_EVENTS; i++) {
    Event *event = &all.items[i ? i * (all.count - 1) / (n_tried - 1) : 0];
    if (loads((Trial){trial.pool, {trial.plan.machine, trial.plan.source, .events = {1, event}}},
              &failure))
      sound.items[sound.count++] = *event;
    else if (!fault && failure.status == RF_USAGE)
      fault = rf_text(trial.pool, "%s", failure.message);
  }
  if (!sound.count) return fault;
  trial.plan.events = sound;
  loads(trial, &failure);
  return NULL;
}

static void inspect_gated(void *context) {
  const Trial *trial = context;
  RfFailure failure;
  if (!loads(*trial, &failure)) inspect_sound_events(*trial, trial->plan.events);
}

const char *inspect_events(RfPool *pool, Machine *machine, const Graph *graph, EventList events) {
  const EventList first = {events.count < INSPECTED_EVENTS ? events.count : INSPECTED_EVENTS,
                           events.items};
  for (int n = 0; n < graph->n_nodes && first.count; n++) {
    const Node *node = graph->nodes[n];
    if (!node->source || node->skipped || node->source->simulated) continue;
    const Trial trial = {pool, {machine, node, first, .inspecting = true}};
    RfFailure failure;
    // Only for its warnings: a fault may lie in an event that the source will never read.
    if (node->gates.count) {
      rf_attempt(inspect_gated, &(Trial){pool, trial.plan}, &failure);
      continue;
    }
    const char *fault = loads(trial, &failure) ? NULL : inspect_sound_events(trial, events);
    if (fault) return fault;
  }
  return NULL;
}
