// Modules overlap, so a particle can leave two hits in a layer and make two nearly equal doublets
// that end on the same hit. The fishbone kills one of them.
#pragma once

#include "kernels/tracking/tables.h"
#include "recoflow/launch.h"

typedef enum { FISHBONE_V13, FISHBONE_V11_2 } FishboneRule;

enum { KILLED_COUNTER, EXTRA_HITS_COUNTER, N_FISHBONE_COUNTERS };

typedef struct {
  int32_t rule;
  float min_cos2;
  Hits hits;
  LinkedDoublets linked;
  DoubletList arrivals;
  const int32_t *arrival_starts;
  uint8_t *killed;       // by linked doublet
  int32_t *fishbone_row; // likewise; NULL for the late fishbone
  int64_t *counters;

  // The late fishbone only, which judges just the doublets of ntuplets.
  uint8_t *on_ntuplet;
  Ntuplets ntuplets;
  PathHits ntuplet_hits;
} FishboneArgs;

KERNEL_SIGNATURE(judge_doublets, FishboneArgs);        // for each arrival
KERNEL_SIGNATURE(mark_ntuplet_doublets, FishboneArgs); // for each hit of an ntuplet
KERNEL_SIGNATURE(mark_killed_ntuplets, FishboneArgs);  // for each ntuplet
