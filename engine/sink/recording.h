// The sink that writes a graph's batches to the database, as one run.
#pragma once

#include "engine/sink/sink.h"
#include "engine/store/run_writer.h"

typedef struct {
  Session *session;
  const Graph *graph;
  RunWriter *writer;
  const RunOptions *options; // as the database is to remember them
  EventList events;
  bool shows_progress;
  const Loaded *const *loaded; // NULL, or the events in batches of choose_batch_size()
  // For the points of a series; each may be NULL.
  const char *resumes_among; // as Wanted.among
  void (*on_new_run)(void *context, int64_t run);
  void *context;
} Recording;

typedef struct {
  int64_t run;
  RfStatus status;   // done, failed (it was interrupted) or failed events
  bool was_finished; // --resume found nothing left to do
  const char *output_hash;
  int64_t n_events, n_failed, n_resumed;
  double wall_s;
  double read_share;  // of the lanes' time
  double write_share; // of the wall time or, if that is more, of the lanes' time
} RunOutcome;

typedef struct Recorder Recorder;

// The recording must outlast it.
Recorder *recorder_new(RfPool *pool, const Recording *recording);
Sink *recorder_sink(Recorder *recorder);
// Begins the run, or resumes it. Returns the events that are still to do.
EventList recorder_begin(Recorder *recorder);
// Then, for the job's BatchOptions; takes NULL. The job must be gone before either of the next two
// calls.
BatchHook recorder_hook(Recorder *recorder);
// Ends it as done or, unless it is complete, as interrupted.
RunOutcome recorder_end(Recorder *recorder, bool complete);
// After a failure in any of these: marks the run, which keeps the batches that were stored.
void recorder_abandon(Recorder *recorder, const char *cause);

// All of that, for the recording's events.
RunOutcome record_run(RfPool *pool, const Recording *recording);

// The session's own graph on all its events.
static inline Recording whole_session(Session *session, RunWriter *writer) {
  return (Recording){session,           session->graph,         writer,
                     &session->options, session->feeds->events, .shows_progress = true};
}
