// Cluster splitting: each parent cluster is grown again from its local maxima by a breadth-first
// search, and the cells where two parts meet are shared between them. The plain loop is
//
//   for each parent: each local maximum founds a part                                  (maxima.c)
//     level by level, each free cell beside a part joins that of its highest neighbour (regrowth.c)
//     a cell that two parts reach at once is shared, and spreads only after all others
//     for each shared cell: weigh it by the two parts' energies and distances          (shares.c)
//
// A "row" is one of the parents' calo_cells.
#pragma once

#include "kernels/calo/clusters.h"
#include "kernels/calo/neighbours.h"
#include "kernels/calo/vector.h"

typedef struct {
  float min_energy;
  int32_t min_neighbours;
  bool share_border_cells;
  float shower_scale;
  bool abs_energy;
} SplitCuts;

// Which maxima a sampling can hold. The first two are the keys of the cutflow.
typedef enum { TIER_PRIMARY, TIER_SECONDARY, TIER_NEITHER } Tier;

// The cuts on a maximum, in their order.
typedef enum {
  MAXIMUM_CUT_ENERGY,
  MAXIMUM_CUT_HIGHEST,
  MAXIMUM_CUT_NEIGHBOURS,
  MAXIMUM_CUT_OVERLAP,
  N_MAXIMUM_CUTS,
} MaximumCut;

// After COUNT_MEMBERS.
enum {
  COUNT_MAXIMA = COUNT_MEMBERS + 1,
  COUNT_SHARED_CELLS,
  COUNT_REST_CLUSTERS,
  N_SPLIT_COUNTERS
};

// What becomes of a parent.
typedef struct {
  int32_t n_maxima;   // from zero; they are the start of its queue
  int32_t first_part; // within the event
  int32_t whole_seed; // the seed cell if it stays whole; -1 if it is regrown
} ParentPlan;

// Work for the next kernel, whose teams take turns through it: only the device knows its length.
typedef struct {
  int32_t *count; // from zero
  int32_t *items;
  int32_t n_teams;
} WorkList;

#define FOR_WORK(i, list, team) \
  for (int32_t i = (team), i##_end = *(list).count; i < i##_end; i += (list).n_teams)

// What becomes of a row of a parent that is regrown.
typedef struct ALIGNED(16) {
  uint64_t best, rival; // the ranking keys of its claimants, or 0
  int32_t level;        // 0 at the seed cell of a part; -1 while it is unassigned
  int32_t part, other;  // numbers within the event; `other` is -1 unless the cell is shared
  float energy;
} Regrowth;

// Of the cells that a part does not share.
typedef struct {
  Vector64 centroid;
  double energy;
} PartCore;

typedef struct {
  ClusteredEvents parents;
  SplitCuts cuts;
  const uint8_t *tiers; // by cell
  NeighbourSteps neighbours, spreading;
  NeighbourSteps overlaps;   // of a secondary cell: those before and behind it that can be maxima
  bool maximum_spans_parent; // whichever cell it starts from, a lone maximum reaches all its parent
  int64_t *counters, *cutflow;
  // By row.
  uint8_t *failed; // a MaximumCut
  Regrowth *regrowth;
  int32_t *queue;
  ParentPlan *plans; // by parent
  WorkList secondary_rows, regrown_parents;
  EventSizes sizes; // of the parts
  // Once the parts are counted.
  Gathering gathering; // of rows
  ProtoClusters protos;
  PartCore *cores;
} SplitArgs;

// In this order; the comments say what one item is.
KERNEL_SIGNATURE(find_candidates, SplitArgs);    // row
KERNEL_SIGNATURE(check_overlaps, SplitArgs);     // team
KERNEL_SIGNATURE(plan_parents, SplitArgs);       // parent
KERNEL_SIGNATURE(regrow_parents, SplitArgs);     // team
KERNEL_SIGNATURE(count_maximum_cuts, SplitArgs); // strip
KERNEL_SIGNATURE(list_shares, SplitArgs);        // row
KERNEL_SIGNATURE(measure_cores, SplitArgs);      // part
KERNEL_SIGNATURE(weigh_shares, SplitArgs);       // part

STEP void count_in_event(const SplitArgs *args, int32_t event, int counter, int32_t count) {
  if (count) atomic_add_i64(&args->counters[(int64_t)event * N_SPLIT_COUNTERS + counter], count);
}

FORMULA int32_t event_of_row(const SplitArgs *args, int32_t row) {
  return args->parents.members.slot[row] / args->parents.readout.n_cells;
}
