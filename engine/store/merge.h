// Appends one run made of the runs of shards.
#pragma once

#include "engine/store/result.h"

typedef struct {
  RfNames shards;             // "DB" or "DB:RUN"
  const char *output, *label; // label may be NULL
  bool partial;               // though shards are missing or unfinished
} MergeOptions;

void merge_runs(RfPool *pool, RfResult *result, const MergeOptions *options);
