// Which of a batch's events a stage is for, and what becomes of the others.
#pragma once

#include "engine/run/batch.h"

// Some of a batch's events, by their rising positions in it.
typedef struct {
  int count;
  const int *positions;
} Selection;

// Those that have not failed in the stage's branch, and that all its gates accept.
Selection admitted_events(RfPool *pool, const Batch *batch, const Stage *stage);
EventList selected_events(RfPool *pool, const Batch *batch, Selection selection);

// Gives the events that its gates turn away a row of zeros in the stage's decisions, and counts
// them in the metrics that are of all events.
void file_rejected_events(Batch *batch, const Stage *stage, const Machine *machine);
