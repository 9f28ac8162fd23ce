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

// clang-format off
// What it reads.
#define USING_NTUPLET_COLUMNS(COLUMN) \
  COLUMN(const int16_t, n_hits) COLUMN(const int32_t, first_hit) COLUMN(const int8_t, failed_cut)
VIEW(UsingNtuplets, USING_NTUPLET_COLUMNS);
#define USED_ROW_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row) COLUMN(const int32_t, doublet_row)
VIEW(UsedRows, USED_ROW_COLUMNS);
#define USED_DOUBLET_COLUMNS(COLUMN) COLUMN(const DoubletEnds, ends)
VIEW(UsedDoublets, USED_DOUBLET_COLUMNS);
#define BINNED_ROW_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row)
VIEW(BinnedRows, BINNED_ROW_COLUMNS);

// What it writes.
#define HIT_USE_COLUMNS(COLUMN) COLUMN(int32_t, count, "", "How many ntuplets the hit is on")
VIEW(HitUses, HIT_USE_COLUMNS);
// clang-format on

typedef struct {
  int32_t rule; // of the selection
  Rows hits, linked;
  BinnedRows binned;
  UsedDoublets doublets;
  UsingNtuplets ntuplets;
  UsedRows ntuplet_hits;
  int32_t *hit_uses, *doublet_uses; // zeroed; by hit and by linked doublet
  int64_t *counters;
} UsageArgs;

KERNEL_SIGNATURE(count_usage, UsageArgs); // for each event
