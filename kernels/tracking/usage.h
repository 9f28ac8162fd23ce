// Counts how hits and doublets were used, as the statistics of CMSSW do.
#pragma once

#include "kernels/tracking/quality_cuts.h"
#include "recoflow/launch.h"

enum {
  USED_HITS_COUNTER,
  SHARED_HITS_COUNTER,
  UNLINKED_DOUBLETS_COUNTER,
  UNUSED_DOUBLETS_COUNTER,
  N_USAGE_COUNTERS
};

#define HIT_USE_COLUMNS(COLUMN) COLUMN(int32_t, count, "", "How many ntuplets the hit is on")

typedef struct {
  Rows rows;
  HIT_USE_COLUMNS(COLUMN_POINTER)
} HitUses;

typedef struct {
  int32_t rule; // of the selection
  Hits hits;
  BinnedHits binned;
  Doublets doublets;
  LinkedDoublets linked;
  Ntuplets ntuplets;
  PathHits ntuplet_hits;
  int32_t *hit_uses, *doublet_uses; // zeroed; by hit and by linked doublet
  int64_t *counters;
} UsageArgs;

KERNEL_SIGNATURE(count_usage, UsageArgs); // for each event
