#include "kernels/calo/split.h"

#include "kernels/calo/teamwork.h"

// ---- Local maxima ----

STEP float height_of(const SplitArgs *args, int32_t slot, int32_t cell) {
  const Readout *readout = &args->parents.readout;
  if (args->tiers[cell] == TIER_NEITHER || is_masked(readout, slot, cell)) return 0;
  const float energy = energy_in(readout, slot);
  return args->cuts.abs_energy ? fabsf(energy) : max_f32(energy, 0);
}

// All but the last cut. A primary cell need not be higher than its secondary neighbours.
STEP MaximumCut first_failed_candidate_cut(const SplitArgs *args, int32_t row) {
  const CaloMembers *members = &args->parents.members;
  const int32_t cell = members->cell[row], slot = members->slot[row];
  const int tier = args->tiers[cell];
  const float height = height_of(args, slot, cell);
  if (tier == TIER_NEITHER || !(height >= args->cuts.min_energy)) return MAXIMUM_CUT_ENERGY;

  const MemberRange parent = members_of(&args->parents.clusters, members->cluster_row[row]);
  int32_t n_neighbours = 0;
  FOR_LINKS (step, args->neighbours, cell, 0, 1) {
    const int32_t beside = cell + *step, its_slot = slot + *step;
    if (!in_range(parent, args->parents.owners[its_slot])) continue;
    n_neighbours++;
    if (tier == TIER_PRIMARY && args->tiers[beside] == TIER_SECONDARY) continue;
    if (!(height > height_of(args, its_slot, beside))) return MAXIMUM_CUT_HIGHEST;
  }
  return n_neighbours < args->cuts.min_neighbours ? MAXIMUM_CUT_NEIGHBOURS : N_MAXIMUM_CUTS;
}

STEP void add_work(const WorkList *list, int32_t item) {
  list->items[atomic_count(list->count)] = item;
}

#define FOR_WORK(i, list, team) \
  for (int32_t i = (team), i##_end = *(list).count; i < i##_end; i += (list).n_teams)

STEP void queue_maximum(const SplitArgs *args, int32_t row) {
  const int32_t parent = args->parents.members.cluster_row[row];
  const int32_t nth = atomic_add_i32(&args->plans[parent].n_maxima, 1);
  args->queue[args->parents.clusters.first_member[parent] + nth] = row;
}

STEP void find_candidate(const SplitArgs *args, int32_t row) {
  const CaloMembers *members = &args->parents.members;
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
  const LinkList overlaps = links_of(args->overlaps, cell);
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
  const CaloMembers *members = &args->parents.members;
  Counters primary = 0, secondary = 0;
  FOR_GROUP (row, strip * STRIP, min_i32((strip + 1) * STRIP, members->rows.count)) {
    const int tier = args->tiers[members->cell[row]];
    if (tier == TIER_PRIMARY) primary += one_in(args->failed[row]);
    if (tier == TIER_SECONDARY) secondary += one_in(args->failed[row]);
  }
  add_counters(args->cutflow, primary);
  add_counters(args->cutflow + N_MAXIMUM_CUTS + 1, secondary);
}

GROUP_KERNEL(count_maximum_cuts, SplitArgs, count_cuts_of_strip, STRIP_THREADS)

STEP void count_in_event(const SplitArgs *args, int32_t event, int counter, int32_t count) {
  if (count) atomic_add_i64(&args->counters[(int64_t)event * N_SPLIT_COUNTERS + counter], count);
}

FORMULA int32_t event_of_row(const SplitArgs *args, int32_t row) {
  return args->parents.members.slot[row] / args->parents.readout.n_cells;
}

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
  } else if (plan->n_maxima == 1 && args->links_span_parents) {
    plan->whole_seed = args->parents.members.cell[args->queue[rows.begin]];
  } else {
    plan->whole_seed = -1;
    add_work(&args->regrown_parents, parent);
  }
}

ITEM_KERNEL(plan_parents, SplitArgs, plan_parent)

// ---- Regrowing: a team takes a parent ----

// What the team shares.
typedef struct {
  int32_t queued, shared;
  int32_t rest_row, rest_part;
} Progress;

typedef struct {
  int32_t event;
  MemberRange rows;
  const int32_t *owners; // of its event
  int32_t *queue;        // its rows in the order of their assignment
  Progress *progress;
} Parent;

typedef enum {
  SOLE_CELLS_CLAIM,
  SHARED_CELLS_BID, // so that those of the lowest level alone may claim
  SHARED_CELLS_CLAIM,
} Sweep;

// `best` becomes the claimant of most energy. Every other claimant loses to a better one exactly
// once, and so the best one from another part than the winner's ends up as the rival.
STEP void claim_row(const SplitArgs *args, const Parent *parent, Sweep sweep, int32_t claimant_row,
                    const Regrowth *claimant, int32_t row) {
  Regrowth *target = &args->regrowth[row];
  if (sweep != SOLE_CELLS_CLAIM) {
    const uint64_t seniority = (uint64_t)(INT32_MAX - claimant->level);
    if (sweep == SHARED_CELLS_BID) atomic_max_u64(&target->rival, seniority);
    if (sweep == SHARED_CELLS_BID || seniority < target->rival) return;
  }
  const uint64_t claim = ranking_key(claimant->energy, claimant_row);
  const uint64_t earlier = atomic_max_u64(&target->best, claim);
  if (earlier == 0)
    parent->queue[atomic_add_i32(&parent->progress->queued, 1)] = row;
  else if (sweep == SOLE_CELLS_CLAIM && args->cuts.share_border_cells &&
           args->regrowth[number_in_key(earlier)].part != claimant->part)
    atomic_max_u64(&target->rival, earlier < claim ? earlier : claim);
}

// The sole or the shared cells of a stretch of the queue turn to their unassigned neighbours.
STEP void sweep_queue(const SplitArgs *args, const Parent *parent, Sweep sweep, int32_t begin,
                      int32_t end) {
  FOR_GROUP (task, begin * LINK_LANES, end * LINK_LANES) {
    const int32_t claimant_row = parent->queue[task / LINK_LANES];
    const Regrowth claimant = args->regrowth[claimant_row];
    if ((claimant.other < 0) != (sweep == SOLE_CELLS_CLAIM)) continue;
    const int32_t cell = args->parents.members.cell[claimant_row];
    FOR_LINKS (step, args->spreading, cell, task % LINK_LANES, LINK_LANES) {
      const int32_t row = parent->owners[cell + *step];
      if (in_range(parent->rows, row) && args->regrowth[row].level < 0)
        claim_row(args, parent, sweep, claimant_row, &claimant, row);
    }
  }
}

STEP void assign_row(const SplitArgs *args, const Parent *parent, Sweep sweep, int32_t row) {
  Regrowth *target = &args->regrowth[row];
  const Regrowth *best = &args->regrowth[number_in_key(target->best)];
  target->level = best->level + 1;
  target->part = best->part;
  if (sweep == SHARED_CELLS_CLAIM)
    target->other = best->other;
  else if (target->rival)
    target->other = args->regrowth[number_in_key(target->rival)].part;
  if (target->other >= 0) atomic_add_i32(&parent->progress->shared, 1);
}

// Spreads from the first `assigned` rows of the queue until it stops, and returns the new length.
STEP int32_t spread_parts(const SplitArgs *args, const Parent *parent, Sweep sweep,
                          int32_t assigned) {
  const int32_t size = parent->rows.end - parent->rows.begin;
  for (int32_t frontier = 0; frontier < assigned && assigned < size;) {
    sweep_queue(args, parent, sweep, frontier, assigned);
    group_sync();
    frontier = assigned;
    assigned = parent->progress->queued;
    FOR_GROUP (i, frontier, assigned) assign_row(args, parent, sweep, parent->queue[i]);
    group_sync();
  }
  return assigned;
}

// What no maximum reached is one more part, named after its highest cell.
STEP void gather_rest(const SplitArgs *args, const Parent *parent) {
  Progress *progress = parent->progress;
  if (group_leader()) {
    progress->rest_row = -1;
    progress->rest_part = atomic_add_i32(&args->sizes.clusters[parent->event], 1);
    count_in_event(args, parent->event, COUNT_REST_CLUSTERS, 1);
  }
  group_sync();
  FOR_GROUP (row, parent->rows.begin, parent->rows.end) {
    if (args->regrowth[row].level >= 0) continue;
    args->regrowth[row].part = progress->rest_part;
    atomic_max_i32(&progress->rest_row, row);
  }
  group_sync();
  if (group_leader()) args->regrowth[progress->rest_row].level = 0;
}

STEP void regrow_parent(const SplitArgs *args, const Parent *parent, ParentPlan plan) {
  Progress *progress = parent->progress;
  if (group_leader()) {
    progress->queued = plan.n_maxima;
    progress->shared = 0;
  }
  FOR_GROUP (i, 0, plan.n_maxima) {
    args->regrowth[parent->queue[i]].level = 0;
    args->regrowth[parent->queue[i]].part = plan.first_part + i;
  }
  FOR_GROUP (row, parent->rows.begin, parent->rows.end)
    prefetch_list(args->spreading, args->parents.members.cell[row]);
  group_sync();

  const int32_t size = parent->rows.end - parent->rows.begin;
  int32_t assigned = spread_parts(args, parent, SOLE_CELLS_CLAIM, plan.n_maxima);
  if (plan.n_maxima > 1 && assigned < size) {
    sweep_queue(args, parent, SHARED_CELLS_BID, 0, assigned);
    group_sync();
    assigned = spread_parts(args, parent, SHARED_CELLS_CLAIM, assigned);
  }
  if (assigned < size) gather_rest(args, parent);
  if (!group_leader()) return;
  atomic_add_i32(&args->sizes.members[parent->event], progress->shared);
  count_in_event(args, parent->event, COUNT_SHARED_CELLS, progress->shared);
}

STEP void regrow_parents_in_turn(const SplitArgs *args, int32_t team) {
  GROUP_SHARED Progress progress;
  const ClusteredEvents *parents = &args->parents;
  FOR_WORK (i, args->regrown_parents, team) {
    const int32_t cluster = args->regrown_parents.items[i];
    const MemberRange rows = members_of(&parents->clusters, cluster);
    const int32_t event = event_of_row(args, rows.begin);
    const Parent parent = {event, rows, parents->owners + event * parents->readout.n_cells,
                           args->queue + rows.begin, &progress};
    regrow_parent(args, &parent, args->plans[cluster]);
  }
}

GROUP_KERNEL(regrow_parents, SplitArgs, regrow_parents_in_turn, 256)

// ---- Weights ----

STEP void list_shares_of_row(const SplitArgs *args, int32_t row) {
  const ParentPlan plan = args->plans[args->parents.members.cluster_row[row]];
  const Regrowth *regrowth = &args->regrowth[row];
  const int32_t first = args->sizes.clusters[event_of_row(args, row)];
  const int32_t cell = args->parents.members.cell[row];
  const bool whole = plan.whole_seed >= 0, shared = !whole && regrowth->other >= 0;
  const int32_t part = first + (whole ? plan.first_part : regrowth->part);
  add_entry(&args->gathering, 2 * row, part, row);
  add_entry(&args->gathering, 2 * row + 1, shared ? first + regrowth->other : -1, row);
  if (whole ? cell == plan.whole_seed : regrowth->level == 0) args->drafts.seed_cell[part] = cell;
}

ITEM_KERNEL(list_shares, SplitArgs, list_shares_of_row)

// Over the cells that a part does not share: U = sum E, and the centroid sum |E| x / sum |E|.
// U counts as 1 MeV unless it is positive.
STEP void measure_core(const SplitArgs *args, int32_t part) {
  double energy[WARP_SLOTS] = {0}, size[WARP_SLOTS] = {0};
  double x[WARP_SLOTS] = {0}, y[WARP_SLOTS] = {0}, z[WARP_SLOTS] = {0};
  const int32_t first = args->drafts.first[part];
  const int32_t parent = args->parents.members.cluster_row[args->gathering.items[first]];
  if (args->plans[parent].n_maxima < 2) return;
  FOR_WARP (i, first, args->drafts.first[part + 1]) {
    const int32_t row = args->gathering.items[i];
    if (args->regrowth[row].other >= 0) continue;
    const Vector at = position_of(args->parents.readout.cells[args->parents.members.cell[row]]);
    const double own = (double)args->regrowth[row].energy;
    const int slot = warp_slot(i - first);
    energy[slot] += own;
    size[slot] += fabs(own);
    x[slot] += fabs(own) * at.x;
    y[slot] += fabs(own) * at.y;
    z[slot] += fabs(own) * at.z;
  }
  PartCore core = {
      mean_vector(warp_sum_f64(x), warp_sum_f64(y), warp_sum_f64(z), warp_sum_f64(size)),
      warp_sum_f64(energy)};
  if (args->cuts.abs_energy) core.energy = fabs(core.energy);
  if (!(core.energy > 0)) core.energy = 1;
  if (warp_lane() == 0) args->cores[part] = core;
}

WARP_KERNEL(measure_cores, SplitArgs, measure_core)

typedef struct {
  float first, second;
} Shares;

// w_A = U_A / (U_A + rho U_B), where rho = exp((d_A - d_B) / shower_scale) for distances d to the
// centroids. The smaller share comes from its formula, so that it keeps its precision.
FORMULA Shares shares_of(Vector at, const PartCore *a, const PartCore *b, float shower_scale) {
  const double largest_exponent = 10;
  const double exponent = (length_of(minus(at, a->centroid)) - length_of(minus(at, b->centroid))) /
                          (double)shower_scale;
  const double rho =
      exp_f64(fabs(exponent) < largest_exponent ? exponent : copysign(largest_exponent, exponent));
  const double pull_a = a->energy, pull_b = rho * b->energy;
  const float smaller = (float)((pull_a < pull_b ? pull_a : pull_b) / (pull_a + pull_b));
  const Shares shares = {pull_a < pull_b ? smaller : 1 - smaller,
                         pull_a < pull_b ? 1 - smaller : smaller};
  return shares;
}

STEP void weigh_part(const SplitArgs *args, int32_t part) {
  const Drafts *drafts = &args->drafts;
  FOR_WARP (i, drafts->first[part], drafts->first[part + 1]) {
    const int32_t row = args->gathering.items[i], cell = args->parents.members.cell[row];
    const Regrowth *regrowth = &args->regrowth[row];
    Shares shares = {1, 0};
    bool is_first = true;
    if (regrowth->other >= 0) {
      const int32_t first_part = args->sizes.clusters[event_of_row(args, row)];
      const PartCore *cores = args->cores + first_part;
      shares = shares_of(position_of(args->parents.readout.cells[cell]), &cores[regrowth->part],
                         &cores[regrowth->other], args->cuts.shower_scale);
      is_first = part == first_part + regrowth->part;
    }
    drafts->cell[i] = cell;
    drafts->weight[i] = is_first ? shares.first : shares.second;
    drafts->owned[i] = is_first == (shares.first >= shares.second);
  }
}

WARP_KERNEL(weigh_shares, SplitArgs, weigh_part)
