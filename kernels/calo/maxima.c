// The first step of splitting: the local maxima, and which parents they divide.
#include "kernels/calo/split.h"
#include "recoflow/strips.h"

STEP void add_work(const WorkList *list, int32_t item) {
  list->items[atomic_count(list->count)] = item;
}

STEP float height_of(const SplitArgs *args, int32_t slot, int32_t cell) {
  const CaloReadout *readout = &args->parents.readout;
  if (args->tiers[cell] == TIER_NEITHER || is_masked(readout, slot, cell)) return 0;
  const float energy = energy_in(readout, slot);
  return args->cuts.abs_energy ? fabsf(energy) : max_f32(energy, 0);
}

// All but the last cut. A primary cell need not be higher than its secondary neighbours.
STEP MaximumCut first_failed_candidate_cut(const SplitArgs *args, int32_t row) {
  const ClusterMembers *members = &args->parents.members;
  const int32_t cell = members->cell[row], slot = members->slot[row];
  const int tier = args->tiers[cell];
  const float height = height_of(args, slot, cell);
  if (tier == TIER_NEITHER || !(height >= args->cuts.min_energy)) return MAXIMUM_CUT_ENERGY;

  const MemberRange parent = members_of(&args->parents.clusters, members->cluster_row[row]);
  int32_t n_neighbours = 0;
  FOR_NEIGHBOURS (step, args->neighbours, cell, 0, 1) {
    const int32_t beside = cell + *step, its_slot = slot + *step;
    if (!in_range(parent, args->parents.owners[its_slot])) continue;
    n_neighbours++;
    if (tier == TIER_PRIMARY && args->tiers[beside] == TIER_SECONDARY) continue;
    if (!(height > height_of(args, its_slot, beside))) return MAXIMUM_CUT_HIGHEST;
  }
  return n_neighbours < args->cuts.min_neighbours ? MAXIMUM_CUT_NEIGHBOURS : N_MAXIMUM_CUTS;
}

STEP void queue_maximum(const SplitArgs *args, int32_t row) {
  const int32_t parent = args->parents.members.cluster_row[row];
  const int32_t nth = atomic_add_i32(&args->plans[parent].n_maxima, 1);
  args->queue[args->parents.clusters.first_member[parent] + nth] = row;
}

STEP void find_candidate(const SplitArgs *args, int32_t row) {
  const ClusterMembers *members = &args->parents.members;
  const int32_t coming = row_ahead(row, ROWS_AHEAD, members->rows.count);
  prefetch(&args->parents.readout.signals.energy[members->slot[coming]]);
  const float energy = energy_in(&args->parents.readout, members->slot[row]);
  const Regrowth unassigned = {0, 0, -1, -1, -1, energy};
  const MaximumCut failed = first_failed_candidate_cut(args, row);
  args->regrowth[row] = unassigned;
  args->failed[row] = (uint8_t)failed;
  if (failed != N_MAXIMUM_CUTS) return;
  if (args->tiers[members->cell[row]] == TIER_PRIMARY)
    queue_maximum(args, row);
  else
    add_work(&args->secondary_rows, row);
}

ITEM_KERNEL(find_candidates, SplitArgs, find_candidate)

// A secondary candidate yields to a primary one before or behind it, or to a secondary one of more
// energy, in any parent. That one counts even if it yields in turn, so the order does not matter.
STEP bool is_overlapped(const SplitArgs *args, int32_t row) {
  const int32_t cell = args->parents.members.cell[row];
  const int32_t *owners = args->parents.owners + args->parents.members.slot[row] - cell;
  const uint64_t own_order = ranking_key(args->regrowth[row].energy, cell);
  bool yields = false;
  const StepList overlaps = steps_from(args->overlaps, cell);
  FOR_GROUP (i, 0, overlaps.count) {
    const int32_t other = cell + overlaps.steps[i], its_row = owners[other];
    if (its_row == NO_OWNER || args->failed[its_row] < MAXIMUM_CUT_OVERLAP) continue;
    yields = args->tiers[other] == TIER_PRIMARY ||
             ranking_key(args->regrowth[its_row].energy, other) > own_order;
    if (yields) break;
  }
  return group_any(yields);
}

STEP void check_overlaps_in_turn(const SplitArgs *args, int32_t team) {
  FOR_WORK (i, args->secondary_rows, team) {
    const int32_t row = args->secondary_rows.items[i];
    const bool yields = is_overlapped(args, row);
    if (!group_leader()) continue;
    if (yields)
      args->failed[row] = MAXIMUM_CUT_OVERLAP;
    else
      queue_maximum(args, row);
  }
}

GROUP_KERNEL(check_overlaps, SplitArgs, check_overlaps_in_turn, 128)

STEP void count_cuts_of_strip(const SplitArgs *args, int32_t strip) {
  const ClusterMembers *members = &args->parents.members;
  StripCounters primary = 0, secondary = 0;
  FOR_GROUP (row, strip * STRIP, min_i32((strip + 1) * STRIP, members->rows.count)) {
    const int tier = args->tiers[members->cell[row]];
    if (tier == TIER_PRIMARY) primary += one_in(args->failed[row]);
    if (tier == TIER_SECONDARY) secondary += one_in(args->failed[row]);
  }
  add_strip_counters(args->cutflow, primary);
  add_strip_counters(args->cutflow + N_MAXIMUM_CUTS + 1, secondary);
}

GROUP_KERNEL(count_maximum_cuts, SplitArgs, count_cuts_of_strip, STRIP_THREADS)

// Each maximum founds a part. Most parents have none or one, and stay whole.
STEP void plan_parent(const SplitArgs *args, int32_t parent) {
  ParentPlan *plan = &args->plans[parent];
  const MemberRange rows = members_of(&args->parents.clusters, parent);
  const int32_t event = event_of_row(args, rows.begin);
  plan->first_part = atomic_add_i32(&args->sizes.clusters[event], max_i32(plan->n_maxima, 1));
  atomic_add_i32(&args->sizes.members[event], rows.end - rows.begin);
  count_in_event(args, event, COUNT_MAXIMA, plan->n_maxima);
  if (plan->n_maxima == 0) {
    plan->whole_seed = args->parents.clusters.seed_cell[parent];
  } else if (plan->n_maxima == 1 && args->maximum_spans_parent) {
    plan->whole_seed = args->parents.members.cell[args->queue[rows.begin]];
  } else {
    plan->whole_seed = -1;
    add_work(&args->regrown_parents, parent);
  }
}

ITEM_KERNEL(plan_parents, SplitArgs, plan_parent)
