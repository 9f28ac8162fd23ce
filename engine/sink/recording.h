// Runs a graph and writes it to the database as one run.
#pragma once

#include "engine/run/session.h"
#include "engine/store/run_writer.h"

typedef struct {
  Session *session;
  const Graph *graph;
  RunWriter *writer;
  const RunOptions *options; // as the database is to remember them
  EventList events;
  bool shows_progress;
  const Loaded *const *loaded; // NULL, or the events in batches of choose_batch_size()
} Recording;

typedef struct {
  int64_t run;
  RfStatus status;   // done, failed (it was interrupted) or failed events
  bool was_finished; // --resume found nothing left to do
  const char *output_hash;
  int64_t n_events, n_failed, n_resumed;
  double wall_s;
  double read_share, write_share; // of the lanes' time, and of the wall time
} RunOutcome;

// If it fails, the run is marked so and keeps the batches that were stored.
RunOutcome record_run(RfPool *pool, const Recording *recording);

const RunRecord *describe_run(RfPool *pool, const Graph *graph, const RunOptions *options);

// The session's own graph on all its events.
static inline Recording whole_session(Session *session, RunWriter *writer) {
  return (Recording){
      session, session->graph, writer, &session->options, session->feeds->events, true, NULL};
}
