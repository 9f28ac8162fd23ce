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
  bool highest = true;
  FOR_LINKS (link, args->neighbours, cell, 0, 1) {
    const int32_t beside = args->neighbours.cells[link], its_slot = slot - cell + beside;
    if (!in_range(parent, args->parents.owners[its_slot])) continue;
    n_neighbours++;
    if (highest && !(tier == TIER_PRIMARY && args->tiers[beside] == TIER_SECONDARY))
      highest = height > height_of(args, its_slot, beside);
  }
  if (n_neighbours < args->cuts.min_neighbours) return MAXIMUM_CUT_NEIGHBOURS;
  return highest ? N_MAXIMUM_CUTS : MAXIMUM_CUT_HIGHEST;
}

STEP void find_candidate(const SplitArgs *args, int32_t row) {
  const float energy = energy_in(&args->parents.readout, args->parents.members.slot[row]);
  const Regrowth unassigned = {0, 0, -1, -1, -1, energy};
  args->regrowth[row] = unassigned;
  args->failed[row] = (uint8_t)first_failed_candidate_cut(args, row);
}

ITEM_KERNEL(find_candidates, SplitArgs, find_candidate)

// A secondary candidate yields to a primary one before or behind it, or to a secondary one of more
// energy, in any parent. That one counts even if it yields in turn, so the order does not matter.
STEP void check_overlaps(const SplitArgs *args, int32_t row, int lane) {
  const int32_t cell = args->parents.members.cell[row];
  const int32_t *owners = args->parents.owners + args->parents.members.slot[row] - cell;
  const uint64_t own_order = ranking_key(args->regrowth[row].energy, cell);
  FOR_LINKS (link, args->overlaps, cell, lane, CHAIN_LANES) {
    const int32_t other = args->overlaps.cells[link], its_row = owners[other];
    if (its_row == NO_OWNER || args->failed[its_row] < MAXIMUM_CUT_OVERLAP) continue;
    if (args->tiers[other] == TIER_PRIMARY ||
        ranking_key(args->regrowth[its_row].energy, other) > own_order) {
      args->failed[row] = MAXIMUM_CUT_OVERLAP;
      return;
    }
  }
}

STEP void count_cuts_of_strip(const SplitArgs *args, int32_t strip) {
  const CaloMembers *members = &args->parents.members;
  Counters primary = 0, secondary = 0;
  FOR_WARP (row, strip * STRIP, min_i32((strip + 1) * STRIP, members->rows.count)) {
    const int tier = args->tiers[members->cell[row]];
    if (tier == TIER_PRIMARY) primary += one_in(args->failed[row]);
    if (tier == TIER_SECONDARY) secondary += one_in(args->failed[row]);
  }
  add_counters(args->cutflow, primary);
  add_counters(args->cutflow + N_MAXIMUM_CUTS + 1, secondary);
}

WARP_KERNEL(count_maximum_cuts, SplitArgs, count_cuts_of_strip)

// ---- Regrowing: a team takes a parent ----

// What the team shares.
typedef struct {
  int32_t queued, shared;
  int32_t first_part;
  int32_t rest_row, rest_part;
} Progress;

typedef struct {
  int32_t event;
  MemberRange rows;
  const int32_t *owners; // of its event
  int32_t *queue;        // its rows in the order of their assignment
  Progress *progress;
} Parent;

STEP void enqueue(const Parent *parent, int32_t row) {
  parent->queue[atomic_add_i32(&parent->progress->queued, 1)] = row;
}

STEP int32_t queue_length(const Parent *parent) {
  group_sync();
  const int32_t length = parent->progress->queued;
  group_sync();
  return length;
}

STEP int32_t queue_candidates(const SplitArgs *args, const Parent *parent) {
  if (group_leader()) parent->progress->queued = 0;
  group_sync();
  FOR_GROUP (row, parent->rows.begin, parent->rows.end)
    if (args->failed[row] == N_MAXIMUM_CUTS) enqueue(parent, row);
  return queue_length(parent);
}

STEP void count_in_event(const SplitArgs *args, int32_t event, int counter, int32_t count) {
  atomic_add_i64(&args->counters[(int64_t)event * N_SPLIT_COUNTERS + counter], count);
}

// Each maximum founds a part. Returns their number.
STEP int32_t found_parts(const SplitArgs *args, const Parent *parent) {
  const int32_t n_candidates = queue_candidates(args, parent);
  if (n_candidates == 0) return 0;
  FOR_GROUP (task, 0, n_candidates * CHAIN_LANES)
    check_overlaps(args, parent->queue[task / CHAIN_LANES], task % CHAIN_LANES);
  const int32_t n_maxima = queue_candidates(args, parent);
  if (group_leader()) {
    parent->progress->first_part = atomic_add_i32(&args->sizes.clusters[parent->event], n_maxima);
    count_in_event(args, parent->event, COUNT_MAXIMA, n_maxima);
  }
  group_sync();
  FOR_GROUP (i, 0, n_maxima) {
    args->regrowth[parent->queue[i]].level = 0;
    args->regrowth[parent->queue[i]].part = parent->progress->first_part + i;
  }
  group_sync();
  return n_maxima;
}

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
    enqueue(parent, row);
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
    FOR_LINKS (link, args->spreading, cell, task % LINK_LANES, LINK_LANES) {
      const int32_t row = parent->owners[args->spreading.cells[link]];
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

// What no maximum reached is one more part, named after its highest cell. If that is the whole
// parent it keeps its seed cell, which is then given.
STEP void gather_rest(const SplitArgs *args, const Parent *parent, int32_t seed_cell) {
  Progress *progress = parent->progress;
  if (group_leader()) {
    progress->rest_row = -1;
    progress->rest_part = atomic_add_i32(&args->sizes.clusters[parent->event], 1);
    if (seed_cell < 0) count_in_event(args, parent->event, COUNT_REST_CLUSTERS, 1);
  }
  group_sync();
  FOR_GROUP (row, parent->rows.begin, parent->rows.end) {
    if (args->regrowth[row].level >= 0) continue;
    args->regrowth[row].part = progress->rest_part;
    if (seed_cell < 0 || args->parents.members.cell[row] == seed_cell)
      atomic_max_i32(&progress->rest_row, row);
  }
  group_sync();
  if (group_leader()) args->regrowth[progress->rest_row].level = 0;
}

STEP void grow_parts(const SplitArgs *args, const Parent *parent, int32_t n_maxima) {
  const int32_t size = parent->rows.end - parent->rows.begin;
  FOR_GROUP (row, parent->rows.begin, parent->rows.end)
    prefetch(args->spreading.cells + args->spreading.starts[args->parents.members.cell[row]]);
  int32_t assigned = spread_parts(args, parent, SOLE_CELLS_CLAIM, n_maxima);
  if (n_maxima > 1 && assigned < size) {
    sweep_queue(args, parent, SHARED_CELLS_BID, 0, assigned);
    group_sync();
    assigned = spread_parts(args, parent, SHARED_CELLS_CLAIM, assigned);
  }
  if (assigned < size) gather_rest(args, parent, -1);
}

STEP void regrow_parent(const SplitArgs *args, int32_t cluster) {
  GROUP_SHARED Progress progress;
  const ClusteredEvents *parents = &args->parents;
  const MemberRange rows = members_of(&parents->clusters, cluster);
  const int32_t event = parents->members.slot[rows.begin] / parents->readout.n_cells;
  const int32_t first_slot = event * parents->readout.n_cells;
  const Parent parent = {event, rows, parents->owners + first_slot, args->queue + rows.begin,
                         &progress};

  if (group_leader()) progress.shared = 0;

  const int32_t n_maxima = found_parts(args, &parent);
  if (n_maxima == 0)
    gather_rest(args, &parent, parents->clusters.seed_cell[cluster]);
  else if (n_maxima == 1 && args->links_span_parents)
    FOR_GROUP (row, rows.begin, rows.end) args->regrowth[row].part = progress.first_part;
  else
    grow_parts(args, &parent, n_maxima);
  if (!group_leader()) return;
  atomic_add_i32(&args->sizes.members[event], rows.end - rows.begin + progress.shared);
  if (progress.shared) count_in_event(args, event, COUNT_SHARED_CELLS, progress.shared);
}

GROUP_KERNEL(regrow_parents, SplitArgs, regrow_parent, 128)

// ---- Weights ----

STEP void list_shares_of_row(const SplitArgs *args, int32_t row) {
  const Regrowth *regrowth = &args->regrowth[row];
  const int32_t event = args->parents.members.slot[row] / args->parents.readout.n_cells;
  const int32_t first = args->sizes.clusters[event];
  add_entry(&args->gathering, 2 * row, first + regrowth->part, row);
  add_entry(&args->gathering, 2 * row + 1, regrowth->other < 0 ? -1 : first + regrowth->other, row);
  if (regrowth->level == 0)
    args->drafts.seed_cell[first + regrowth->part] = args->parents.members.cell[row];
}

ITEM_KERNEL(list_shares, SplitArgs, list_shares_of_row)

// Over the cells that a part does not share: U = sum E, and the centroid sum |E| x / sum |E|.
// U counts as 1 MeV unless it is positive.
STEP void measure_core(const SplitArgs *args, int32_t part) {
  double energy[WARP_SLOTS] = {0}, size[WARP_SLOTS] = {0};
  double x[WARP_SLOTS] = {0}, y[WARP_SLOTS] = {0}, z[WARP_SLOTS] = {0};
  const int32_t first = args->drafts.first[part];
  bool shares = false;
  FOR_WARP (i, first, args->drafts.first[part + 1])
    shares |= args->regrowth[args->gathering.items[i]].other >= 0;
  if (!warp_any(shares)) return;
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
  const int32_t first_part = drafts->rows.offsets[event_of(drafts->rows, part)];
  FOR_WARP (i, drafts->first[part], drafts->first[part + 1]) {
    const int32_t row = args->gathering.items[i], cell = args->parents.members.cell[row];
    const int32_t a = first_part + args->regrowth[row].part, other = args->regrowth[row].other;
    Shares shares = {1, 0};
    if (other >= 0)
      shares = shares_of(position_of(args->parents.readout.cells[cell]), &args->cores[a],
                         &args->cores[first_part + other], args->cuts.shower_scale);
    drafts->cell[i] = cell;
    drafts->weight[i] = part == a ? shares.first : shares.second;
    drafts->owned[i] = (part == a) == (shares.first >= shares.second);
  }
}

WARP_KERNEL(weigh_shares, SplitArgs, weigh_part)
