// A pipeline with its inputs and its back end, ready to run once or, with changed cuts, many times.
#pragma once

#include "engine/run/caller.h"
#include "engine/run/scheduler.h"
#include "engine/source/feeds.h"
#include "engine/source/input_hashes.h"

typedef struct {
  const Caller *caller;
  RunOptions options;
  Machine *machine;
  Scheduler *scheduler;
  Feeds *feeds;
  Graph *graph;
  InputHashes *hashes; // NULL unless runs are recorded
  RfPool *pool;
} Session;

// Reads options->pipeline, unless the pipeline is given. Either way it applies the settings.
Session *session_open(RfPool *pool, const Caller *caller, const RunOptions *options,
                      const Value *pipeline);

// The same for events that the host pushes.
Session *session_open_with(RfPool *pool, const Caller *caller, const RunOptions *options,
                           const Value *pipeline, HostInput host);

// The session's graph with further settings, on the same inputs.
Graph *session_variant(RfPool *pool, const Session *session, RfNames settings);
