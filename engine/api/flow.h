// A run from its first event to its end: its session, and its job between sources and sinks.
#pragma once

#include "engine/sink/keeping.h"
#include "engine/sink/recording.h"
#include "engine/source/pushes.h"
#include "engine/store/result.h"

typedef struct {
  RfPool *pool;
  Recording recording; // without a writer if nothing is recorded
  Recorder *recorder;
  Keeper *keeper;
  Sink *bursts; // before the recorder, once the host has the thread between batches

  RfPool *working; // holds the next two, and goes at the end
  Pushes *pushes;  // NULL unless the host gives the events
  Job *job;
  bool awaits_pushes;

  int64_t n_pushed, n_events, n_failed;
  bool *has_rows; // by node
  const char *first_failure;
  bool ended;
  RfFailure end; // the final status, and its message
  RfResult *result;
} Flow;

// Opens the inputs, the back end and the database, and as yet records nothing.
Flow *flow_open(RfPool *pool, Session *session);

// If one of these fails, the flow has ended with that failure.
void flow_begin(Flow *flow);
void flow_add(Flow *flow, EventList events);
// Gives the next batch to the database and to `host`, which may be NULL. False if there is none:
// the flow then awaits pushes, or has ended.
bool flow_advance(Flow *flow, Sink *host);
// Ends it without waiting for the events under way.
void flow_interrupt(Flow *flow);
