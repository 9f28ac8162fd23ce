#include "engine/run/pilot.h"

#include "engine/run/job.h"

enum { PILOT_EVENTS = 8 };

typedef struct {
  RfPool *pool;
  const Session *session;
  EventList events;
  size_t bytes;
} Pilot;

static bool add_peak(void *pilot, Batch *batch) {
  ((Pilot *)pilot)->bytes += batch_peak(batch);
  return true;
}

static void run_events(void *context) {
  Pilot *pilot = context;
  run_job(pilot->pool, pilot->session, (JobPlan){pilot->session->graph, .batch_size = 1},
          pilot->events, NULL, add_peak, pilot);
}

void run_pilot(const Session *session, EventList events) {
  if (session->machine->backend.target != TARGET_CUDA || events.count == 0) return;
  if (events.count > PILOT_EVENTS) events.count = PILOT_EVENTS;
  Pilot pilot = {rf_pool_new(session->pool), session, events, 0};
  RfFailure ignored; // the run will meet it again, and record it
  rf_attempt(run_events, &pilot, &ignored);
  rf_pool_free(pilot.pool);
  session->machine->event_bytes = pilot.bytes / (size_t)events.count;
}
