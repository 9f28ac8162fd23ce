// Duplicate removal among doublets. Modules overlap, so a particle can leave two hits in a layer
// and make two nearly equal doublets that end on the same hit. The fishbone kills one. The plain
// loop is
//
//   for each hit, and each two linked doublets that end on it
//     if are_aligned(): kill the longer or the shorter, as the rule says
//
// Here each doublet works out its own fate, after a rough test of 32 others at a time.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/tracking.h"

typedef enum { FISHBONE_V13, FISHBONE_V11_2 } FishboneRule;

enum { KILLED_COUNTER, EXTRA_HITS_COUNTER, N_FISHBONE_COUNTERS };

// clang-format off
// What it reads.
#define FISHBONE_HIT_COLUMNS(COLUMN) \
  COLUMN(const float, x) COLUMN(const float, y) COLUMN(const float, z) \
  COLUMN(const int32_t, sensor) COLUMN(const int32_t, event_row)
VIEW(FishboneHits, FISHBONE_HIT_COLUMNS);
#define FISHBONE_DOUBLET_COLUMNS(COLUMN) \
  COLUMN(const int32_t, pair) COLUMN(const int32_t, inner_row) COLUMN(const int32_t, outer_row)
VIEW(FishboneDoublets, FISHBONE_DOUBLET_COLUMNS);
#define FISHBONE_ARRIVAL_COLUMNS(COLUMN) \
  COLUMN(const int32_t, doublet_row) COLUMN(const float, dx) COLUMN(const float, dy) \
  COLUMN(const float, dz)
VIEW(FishboneArrivals, FISHBONE_ARRIVAL_COLUMNS);
#define FISHBONE_NTUPLET_COLUMNS(COLUMN) \
  COLUMN(const int16_t, n_hits) COLUMN(const int32_t, first_hit)
VIEW(FishboneNtuplets, FISHBONE_NTUPLET_COLUMNS);
#define FISHBONE_NTUPLET_HIT_COLUMNS(COLUMN) COLUMN(const int32_t, doublet_row)
VIEW(FishboneNtupletHits, FISHBONE_NTUPLET_HIT_COLUMNS);

// What it writes.
#define JUDGED_DOUBLET_COLUMNS(COLUMN) COLUMN(uint8_t, killed) COLUMN(int32_t, fishbone_row)
VIEW(JudgedDoublets, JUDGED_DOUBLET_COLUMNS);
#define JUDGED_NTUPLET_COLUMNS(COLUMN) COLUMN(uint8_t, killed)
VIEW(JudgedNtuplets, JUDGED_NTUPLET_COLUMNS);
// clang-format on

typedef struct {
  int32_t rule;
  float min_cos2;
  bool extra_hits_advance;
  FishboneHits hits;
  FishboneDoublets linked;
  FishboneArrivals arrivals;
  const int32_t *arrival_starts;
  JudgedDoublets judged; // for the late fishbone, killed is scratch and fishbone_row is NULL
  int64_t *counters;

  // The late fishbone only, which judges just the doublets of ntuplets.
  uint8_t *on_ntuplet;
  FishboneNtuplets ntuplets;
  FishboneNtupletHits ntuplet_hits;
  JudgedNtuplets judged_ntuplets;
} FishboneArgs;

KERNEL_SIGNATURE(judge_doublets, FishboneArgs);        // for each arrival
KERNEL_SIGNATURE(mark_ntuplet_doublets, FishboneArgs); // for each hit of an ntuplet
KERNEL_SIGNATURE(mark_killed_ntuplets, FishboneArgs);  // for each ntuplet
