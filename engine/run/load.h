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

// *size_hint is the first block's size, and is raised if that was too little.
Loaded load_source(RfPool *pool, Machine *machine, const Node *source, EventList events,
                   size_t *size_hint);
// The same with RfLoad.inspecting set.
Loaded inspect_source(RfPool *pool, Machine *machine, const Node *source, EventList events);
size_t loaded_bytes(const Loaded *loaded);

// The module's struct, pointing to the lane's copy of the blocks.
const void *upload_loaded(RfPool *pool, Lane *lane, const Loaded *loaded);
