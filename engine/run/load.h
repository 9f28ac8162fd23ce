// A source's part of a batch, read into host memory that travels to the back end.
#pragma once

#include "engine/run/machine.h"
#include "engine/source/source.h"

typedef struct {
  char *memory;
  size_t size, used;
} Block;

typedef struct {
  void *members; // the module's struct, pointing into the blocks
  size_t size;
  int n_pointers;
  size_t *pointers; // the offsets of the members that do
  int n_blocks;     // one, once the lane knows how large batches are
  Block *blocks;
  int n_warnings;
  Warning *warnings;
} Loaded;

// Among what is preloaded for a batch, the whole comes first, by node, and then each stage's part.
static inline size_t stage_loaded_at(const Graph *graph, const Stage *stage) {
  return (size_t)(1 + stage->number) * (size_t)graph->n_nodes;
}

typedef struct {
  Machine *machine;
  const Node *source;
  EventList events;
  // On one of the machine's threads, its number: columns that lie on the GPU may then stay there.
  const int *thread;
  bool inspecting; // as in RfLoad
} LoadPlan;

// *size_hint is the first block's bytes for each event, and is raised if that was too little.
// It may be NULL.
Loaded load_source(RfPool *pool, LoadPlan plan, size_t *size_hint);
size_t loaded_bytes(const Loaded *loaded);

// The module's struct, pointing to the lane's copy of the blocks.
const void *upload_loaded(RfPool *pool, Lane *lane, const Loaded *loaded);
