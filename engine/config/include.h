// `include`: copies of a chain under different names, spread into one list of nodes.
#pragma once

#include "engine/config/value.h"

#define PIPELINE_KEYS "description extends simulate work_limit shared nodes store"
#define COPY_KEYS "extends inputs shared nodes store include"

typedef struct {
  const char *name;    // its nodes are NAME_NODE
  const char *path;    // as --set has it: OUTER.INNER for a copy within a copy
  const Value *shared; // for its nodes alone
  RfNames nodes;
} ChainCopy;

typedef struct {
  const Value *pipeline; // with the copies' nodes among its own
  int n_copies;
  ChainCopy *copies; // a copy comes after those that it includes
} FlatPipeline;

FlatPipeline flatten_pipeline(RfPool *pool, const Value *pipeline);

static inline bool in_copy(const ChainCopy *copy, const char *node) {
  return rf_find_name(copy->nodes, node) >= 0;
}

// What the copies around a node share with it, or NULL.
const Value *shared_in_copies(RfPool *pool, const FlatPipeline *flat, const char *node);

// Fails unless the entry's key can name `what`: a node or a copy.
void check_name(const MapEntry *entry, const char *what);
