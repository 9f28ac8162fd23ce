// Seeds are local maxima, and topo clusters are connected components, found by union-find. The
// plain loop is
//
//   for each rechit: it is a seed if it passes the thresholds and no neighbour has more energy
//   for each rechit without a topo cluster, by rising cell
//     flood-fill a new one from it through the neighbouring rechits
//
// A counting sort then puts each topo cluster's seeds side by side, and likewise its other rechits.
#include "kernels/pf/topo.h"

#include "kernels/cells/components.h"
#include "kernels/cells/ranks.h"
#include "recoflow/strips.h"

// The first cut that fails, or N_SEED_CUTS for a seed. A neighbour of equal energy does not veto.
FORMULA SeedCut seed_cut(float energy, SeedThresholds thresholds, float highest_neighbour) {
  if (!(energy > thresholds.energy)) return SEED_CUT_ENERGY;
  if (!(energy * thresholds.sin_theta > thresholds.et)) return SEED_CUT_ET;
  return energy >= highest_neighbour ? N_SEED_CUTS : SEED_CUT_MAXIMUM;
}

// It also hangs each rechit from its lowest neighbour, which leaves few links to join.
STEP SeedCut find_seed(const TopoArgs *args, int32_t row) {
  const TopoRechits *rechits = &args->rechits;
  const Neighbours8 adjacent = rechits->neighbours[row];
  float highest = 0.0f;
  int32_t lowest_row = row;
  UNROLL
  for (int kind = 0; kind < N_NEIGHBOURS; kind++) {
    const int32_t other = adjacent.of_kind[kind] < 0 ? row : adjacent.of_kind[kind];
    if (kind < args->n_vetoing) highest = max_f32(highest, rechits->energy[other]);
    if (kind < args->n_joining) lowest_row = min_i32(lowest_row, other);
  }
  const int32_t cell = rechits->cell[row];
  const SeedCut cut = seed_cut(rechits->energy[row], args->thresholds[cell], highest);
  args->seeds_before[row] = args->labels.is_seed[row] = cut == N_SEED_CUTS;
  args->parent[row] = lowest_row;
  args->bin_starts[row] = args->bin_starts[rechits->rows.count + row] = 0;
  return cut;
}

STEP void find_seeds_of_strip(const TopoArgs *args, int32_t strip) {
  GROUP_SHARED GroupSums cutflow;
  if (args->cutflow) clear_group_sums(&cutflow);
  FOR_GROUP (row, strip * SHORT_STRIP,
             min_i32((strip + 1) * SHORT_STRIP, args->rechits.rows.count)) {
    const SeedCut cut = find_seed(args, row);
    if (!args->cutflow) continue;
    const int32_t layer = args->cells[args->rechits.cell[row]].layer;
    add_to_group_sum(&cutflow, args->cutflow, layer * (N_SEED_CUTS + 1) + (int32_t)cut, 1);
  }
  if (args->cutflow) post_group_sums(&cutflow, args->cutflow);
}

// Over all eight kinds every link has a reverse, so the links to lower rows are enough. A side's
// reverse may be a corner, so with sides alone all of them are followed.
STEP void join_rechit(const TopoArgs *args, int32_t row) {
  const Neighbours8 adjacent = args->rechits.neighbours[row];
  const uint32_t limit = (uint32_t)(args->n_joining == N_NEIGHBOURS ? row : INT32_MAX);
  uint32_t kinds = 0;
  UNROLL
  for (int kind = 0; kind < N_NEIGHBOURS; kind++)
    kinds |= (uint32_t)((uint32_t)adjacent.of_kind[kind] < limit) << kind;
  int32_t own = row;
  for (kinds &= (1u << args->n_joining) - 1; kinds; kinds &= kinds - 1)
    own = join_components(args->parent, own,
                          args->rechits.neighbours[row].of_kind[lowest_bit(kinds)]);
}

STEP void bin_rechit(const TopoArgs *args, int32_t row) {
  const int32_t root = component_of(args->parent, row);
  args->bin[row] = root + (args->labels.is_seed[row] ? 0 : args->rechits.rows.count);
  args->roots_before[row] = root == row;
}

STEP void rank_event(const TopoArgs *args, int32_t event) {
  const int32_t *offsets = args->rechits.rows.offsets;
  rank_rows(args->bin, offsets[event], offsets[event + 1], args->bin_starts, args->rank);
}

STEP void write_rechit(const TopoArgs *args, int32_t row) {
  const TopoRechits *rechits = &args->rechits;
  const PfTopos *topos = &args->topos;
  const int32_t n = rechits->rows.count, bin = args->bin[row];
  const int32_t root = bin < n ? bin : bin - n, topo = args->roots_before[root];
  args->labels.topo[row] = rechits->cell[root];
  args->labels.topo_row[row] = topo;
  args->labels.place[row] = args->bin_starts[bin] + args->rank[row];
  if (bin < n) {
    args->seeds.cell[args->seeds_before[row]] = rechits->cell[row];
    args->seeds.rechit[args->seeds_before[row]] = row;
  }
  if (root != row) return;
  const int32_t *seeds = args->bin_starts + root, *sharers = seeds + n;
  topos->topo[topo] = rechits->cell[row];
  topos->n_seeds[topo] = seeds[1] - seeds[0];
  topos->n_rechits[topo] = seeds[1] - seeds[0] + sharers[1] - sharers[0];
  topos->first_seed[topo] = seeds[0];
  topos->first_sharer[topo] = sharers[0];
}

// A topo cluster of N rechits and S seeds has S (N - S + 1) slots: fractions that could be above 0.
STEP void summarise_event(const TopoArgs *args, int32_t event) {
  const int32_t *rows = args->rechits.rows.offsets + event;
  int64_t seeded = 0, slots = 0;
  int32_t largest = 0;
  FOR_WARP (topo, args->roots_before[rows[0]], args->roots_before[rows[1]]) {
    const int32_t n_rechits = args->topos.n_rechits[topo], n_seeds = args->topos.n_seeds[topo];
    seeded += n_seeds > 0;
    slots += (int64_t)n_seeds * (n_rechits - n_seeds + 1);
    largest = max_i32(largest, n_rechits);
  }
  seeded = warp_sum_i64(seeded);
  slots = warp_sum_i64(slots);
  largest = (int32_t)warp_max_u64((uint64_t)largest);
  if (warp_lane() != 0) return;
  int64_t *counters = args->counters + event * N_TOPO_COUNTERS;
  counters[TOPO_SEEDS] = args->seeds_before[rows[1]] - args->seeds_before[rows[0]];
  counters[TOPO_SEEDED] = seeded;
  counters[TOPO_LARGEST] = largest;
  counters[TOPO_SLOTS] = slots;
  if (event == 0) args->topo_offsets[0] = args->seed_offsets[0] = 0;
  args->topo_offsets[event + 1] = args->roots_before[rows[1]];
  args->seed_offsets[event + 1] = args->seeds_before[rows[1]];
}

GROUP_KERNEL(find_pf_seeds, TopoArgs, find_seeds_of_strip, SHORT_STRIP)
ITEM_KERNEL(join_pf_rechits, TopoArgs, join_rechit)
ITEM_KERNEL(bin_pf_rechits, TopoArgs, bin_rechit)
WARP_KERNEL(rank_pf_rechits, TopoArgs, rank_event)
ITEM_KERNEL(write_pf_topos, TopoArgs, write_rechit)
WARP_KERNEL(summarise_pf_topos, TopoArgs, summarise_event)
