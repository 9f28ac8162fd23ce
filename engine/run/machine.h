// A back end at work: lanes, each a host thread's stream and arena, under one memory budget.
#pragma once

#include "engine/base/threads.h"
#include "engine/config/options.h"
#include "engine/run/host_buffers.h"

typedef struct Machine Machine;

// What a batch keeps grows from the bottom of the arena, and a node's scratch from the top.
typedef struct {
  Machine *machine;
  int number;
  struct Scheduler *scheduler;
  Thread thread;
  Stream *stream;
  Launcher on;
  char *arena;
  size_t size, kept, scratch;
  size_t peak;        // of this attempt, with the request that failed
  RfPool *buffers;    // this attempt's, if each is an allocation of its own
  size_t upload_hint; // bytes for the next batch's input
} Lane;

struct Machine {
  Backend backend;
  MachineOptions options;
  size_t memory;
  int n_marks, n_lanes;
  Lane *lanes;
  pthread_rwlock_t arenas; // read-locked by lanes at work; write-locked by one that takes it all
  HostBuffers *host;
};

Machine *machine_open(RfPool *pool, const MachineOptions *options, int n_nodes);
size_t machine_reserved(const Machine *machine); // the bytes of all arenas

// Runs body(context) on the lane, again and again while its arena can grow. With `alone` it waits
// for the other lanes and has the whole budget, otherwise its share.
bool lane_attempt(Lane *lane, bool alone, void (*body)(void *), void *context, RfFailure *failure);

// Inside a body. These fail with STATUS_ARENA_FULL.
void *lane_keep(Lane *lane, size_t bytes);
void *lane_scratch(Lane *lane, size_t bytes);
// Fails with the back end's error, if there was one.
void lane_check(const Lane *lane, const char *during);
