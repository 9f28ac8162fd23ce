// A back end at work: lanes, each a stream and an arena, under one memory budget. A thread borrows
// a lane only while the back end has its batch, so a GPU can be fed by more threads than it has
// lanes.
#pragma once

#include <pthread.h>

#include "engine/config/options.h"
#include "engine/run/buffers.h"

typedef struct Machine Machine;

// What a batch keeps grows from the bottom of the arena, and a node's scratch from the top.
typedef struct {
  Machine *machine;
  bool borrowed;
  Stream *stream;
  Launcher on;
  const char *launch_error;
  char *arena;
  size_t size, kept, scratch;
  size_t peak;     // of this attempt, with the request that failed
  RfPool *buffers; // this attempt's, if each is an allocation of its own
} Lane;

struct Machine {
  Backend backend;
  MachineOptions options;
  size_t memory;
  size_t event_bytes; // of arena, as the first events took them; 0 if it is not known
  int n_marks, n_lanes, n_threads;
  Lane *lanes;
  pthread_mutex_t lock; // for borrowing
  pthread_cond_t has_lane;
  int n_borrowed;
  pthread_rwlock_t arenas; // read-locked by lanes at work; write-locked by one that takes it all
  Buffers *buffers;
  Launcher on_host;
};

Machine *machine_open(RfPool *pool, const MachineOptions *options, int n_nodes);
size_t machine_reserved(const Machine *machine); // the bytes of all arenas

static inline size_t lane_share(const Machine *machine) {
  return machine->memory / (size_t)machine->n_lanes;
}

// Waits for a lane, which goes back with the pool. A thread gets its own if that is free.
Lane *lane_borrow(RfPool *pool, Machine *machine, int thread);

typedef struct {
  void (*body)(void *context);
  void *context;
  int n_events;
  bool alone; // it waits for the other lanes and has the whole budget, and not only its share
} LaneWork;

// Runs the body on the lane, again and again while its arena can grow.
bool lane_attempt(Lane *lane, LaneWork work, RfFailure *failure);

// Inside a body. These fail with STATUS_ARENA_FULL.
void *lane_keep(Lane *lane, size_t bytes);
void *lane_scratch(Lane *lane, size_t bytes);
// Fails with the back end's error, if there was one.
void lane_check(const Lane *lane, const char *during);
