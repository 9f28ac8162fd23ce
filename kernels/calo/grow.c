// Topological clustering: a breadth-first search from all seeds at once, with union-find for the
// clusters that meet. The plain loop is
//
//   frontier = the seeds, by falling significance, each a cluster of its own
//   while there is a frontier: for each of its cells, and each neighbour above a threshold
//     if the neighbour is free: add it to the cell's cluster, and to the next frontier if it grows
//     else if it grows and is in another cluster: merge the two
//
// One sweep classifies every cell, and from there on only the frontier is touched. An atomic
// maximum of the seeds' claims takes the place of their order.
#include "kernels/calo/grow.h"

#include "kernels/cells/components.h"
#include "recoflow/strips.h"

// ---- Cell classes ----

// Seeds and grow cells spread. They merge the clusters that reach them if they pass the grow test,
// which a seed fails only under unusual settings. An open cell is yet to be classed.
enum { CLASS_OUT = 0, CLASS_TERMINAL = 1, CLASS_SPREADS = 2, CLASS_MERGES = 4, CLASS_OPEN = 8 };

// Enough for a masked cell to sit at the rim of a cluster, and no more.
#define MASKED_SIGNIFICANCE 0.00001f

// S or |S|, without a branch.
FORMULA float tested_value(float significance, bool absolute) {
  return bits_float(float_bits(significance) & (absolute ? INT32_MAX : UINT32_MAX));
}

// From its highest bits down, a claim holds the nearness of a seed, its significance and its cell,
// so the greatest claim wins. Nearness falls by one with each step.
enum { NEARNESS_SHIFT = 32 + SLOT_BITS, SEED_NEARNESS = (1 << (64 - NEARNESS_SHIFT)) - 1 };
#define ONE_STEP ((uint64_t)1 << NEARNESS_SHIFT)

FORMULA uint64_t claim_of_seed(float significance, int32_t cell) {
  return SEED_NEARNESS * ONE_STEP | (uint64_t)float_order(significance) << SLOT_BITS |
         (uint32_t)cell;
}

FORMULA int32_t seed_in_claim(uint64_t claim) { return (int32_t)(claim & ((1 << SLOT_BITS) - 1)); }

// A slightly late signal beside a much larger one that is in time may have leaked from it.
STEP bool is_crosstalk(const GrowArgs *args, int32_t slot, int32_t cell, float time) {
  const CaloReadout *readout = &args->readout;
  const GrowCuts *cuts = &args->cuts;
  const float energy = energy_in(readout, slot);
  if (!(energy > 0 && in_group(readout, cell, CELL_CROSSTALK) && time > -cuts->time_limit &&
        time < cuts->time_limit + cuts->crosstalk_delta_t))
    return false;
  FOR_NEIGHBOURS (step, args->in_phi, cell, 0, 1) {
    const int32_t beside = cell + *step, its_slot = slot + *step;
    if (!(readout->signals.energy[its_slot] > cuts->crosstalk_energy_ratio * energy)) continue;
    const CaloPulse pulse = pulse_in(readout, its_slot, beside);
    if (!pulse.timed || fabsf(pulse.time) < cuts->time_limit) return true;
  }
  return false;
}

STEP bool is_late(const GrowArgs *args, int32_t slot, int32_t cell, float significance) {
  const GrowCuts *cuts = &args->cuts;
  const CaloPulse pulse = pulse_in(&args->readout, slot, cell);
  if (!pulse.timed || in_group(&args->readout, cell, CELL_PRESAMPLER)) return false;
  if (fabsf(pulse.time) < cuts->time_limit) return false;
  if (cuts->time_cut_spares_significant && significance > cuts->time_cut_max_significance)
    return false;
  return !(cuts->crosstalk && is_crosstalk(args, slot, cell, pulse.time));
}

FORMULA bool passes_seed_test(const GrowCuts *cuts, float significance) {
  return tested_value(significance, cuts->abs_seed) > cuts->seed_threshold;
}

STEP SeedCut first_failed_seed_cut(const GrowArgs *args, int32_t slot, int32_t cell,
                                   float significance) {
  const GrowCuts *cuts = &args->cuts;
  if (!(args->roles[cell] & MAY_CLUSTER)) return SEED_CUT_CALORIMETER;
  if (!passes_seed_test(cuts, significance)) return SEED_CUT_THRESHOLD;
  if (cuts->time_cut && is_late(args, slot, cell, significance)) return SEED_CUT_TIME;
  if (!(args->roles[cell] & MAY_SEED)) return SEED_CUT_SAMPLING;
  return N_SEED_CUTS;
}

FORMULA int class_by_thresholds(const GrowCuts *cuts, float significance) {
  const bool grows = tested_value(significance, cuts->abs_grow) > cuts->grow_threshold;
  const bool joins = tested_value(significance, cuts->abs_cell) > cuts->cell_threshold;
  return grows ? CLASS_SPREADS | CLASS_MERGES : joins ? CLASS_TERMINAL : CLASS_OUT;
}

FORMULA int class_of(const GrowCuts *cuts, SeedCut failed, float significance) {
  if (failed == SEED_CUT_CALORIMETER) return CLASS_OUT;
  if (failed == SEED_CUT_TIME && cuts->time_cut_excludes_cell) return CLASS_OUT;
  const int otherwise = class_by_thresholds(cuts, significance);
  return failed == N_SEED_CUTS ? CLASS_SPREADS | (otherwise & CLASS_MERGES) : otherwise;
}

STEP void plant_seed(const GrowArgs *args, int32_t event, int32_t cell, float significance) {
  const int32_t first_slot = event * args->readout.n_cells;
  const float rank = tested_value(significance, args->cuts.abs_seed);
  args->claims[first_slot + cell] = claim_of_seed(rank, cell);
  args->parents[first_slot + cell] = cell;
  args->queue[first_slot + atomic_add_i32(&args->queued[event].core[0], 1)] = cell;
}

FORMULA StripCounters one_cell(int counter) { return one_in(counter - COUNT_SEED_CELLS); }

typedef struct {
  StripCounters cells, cutflow;
  int32_t n_open; // among the thread's own cells
} CellCounts;

STEP void classify_cell(const GrowArgs *args, int32_t event, int32_t cell, CellCounts *counts) {
  const CaloReadout *readout = &args->readout;
  const int32_t slot = event * readout->n_cells + cell;
  const float noise = noise_in(readout, slot, cell);
  float significance = MASKED_SIGNIFICANCE;
  if (!is_usable_noise(noise))
    counts->cells += one_cell(COUNT_BAD_NOISE_CELLS);
  else if (is_masked(readout, slot, cell))
    counts->cells += one_cell(COUNT_MASKED_CELLS);
  else
    significance = readout->signals.energy[slot] / noise;

  const SeedCut failed = first_failed_seed_cut(args, slot, cell, significance);
  const int cell_class = class_of(&args->cuts, failed, significance);
  args->classes[slot] = (uint8_t)cell_class;
  counts->cutflow += one_in(failed);
  if (failed == SEED_CUT_TIME) counts->cells += one_cell(COUNT_LATE_CELLS);
  if (failed == N_SEED_CUTS) {
    plant_seed(args, event, cell, significance);
    counts->cells += one_cell(COUNT_SEED_CELLS);
  } else if (cell_class != CLASS_OUT) {
    counts->cells +=
        one_cell(cell_class == CLASS_TERMINAL ? COUNT_TERMINAL_CELLS : COUNT_GROW_CELLS);
  }
}

// Nearly all cells are good and below the seed threshold. This loop, which has no branches, settles
// those, and leaves the others open.
STEP CellCounts classify_ordinary_cells(const GrowArgs *args, int32_t first_slot, int32_t begin,
                                        int32_t end) {
  const CaloSignals *signals = &args->readout.signals;
  const GrowCuts cuts = args->cuts;
  const float *energy = signals->energy + first_slot;
  const float *noise = signals->noise ? signals->noise + first_slot : args->readout.noise;
  const uint16_t *provenance = signals->provenance ? signals->provenance + first_slot : NULL;
  const uint16_t bad_bits =
      (uint16_t)(args->readout.provenance.lar_bad_bits | args->readout.provenance.tile_bad_bits);
  const uint8_t *roles = args->roles;
  uint8_t *__restrict__ classes = args->classes + first_slot;
  int32_t n_present = 0, n_ordinary = 0, n_grow = 0, n_terminal = 0;
  FOR_GROUP (cell, begin, end) {
    const float significance = energy[cell] / noise[cell];
    const int present = is_present(energy[cell]);
    const int maybe_bad = provenance ? provenance[cell] & bad_bits : 0;
    const int ordinary = present & is_usable_noise(noise[cell]) & (maybe_bad == 0) &
                         (roles[cell] != 0) & !passes_seed_test(&cuts, significance);
    const int by_thresholds = class_by_thresholds(&cuts, significance);
    const int cell_class = ordinary ? by_thresholds : present * CLASS_OPEN;
    classes[cell] = (uint8_t)cell_class;
    n_present += present;
    n_ordinary += ordinary;
    n_grow += (cell_class & CLASS_SPREADS) != 0;
    n_terminal += cell_class == CLASS_TERMINAL;
  }
  const CellCounts counts = {n_grow * one_cell(COUNT_GROW_CELLS) +
                                 n_terminal * one_cell(COUNT_TERMINAL_CELLS),
                             n_ordinary * one_in(SEED_CUT_THRESHOLD), n_present - n_ordinary};
  return counts;
}

STEP void classify_strip(const GrowArgs *args, int32_t strip) {
  const int32_t n_cells = args->readout.n_cells, event = strip / strips_in(n_cells);
  const int32_t begin = strip % strips_in(n_cells) * STRIP, end = min_i32(begin + STRIP, n_cells);
  const int32_t first_slot = event * n_cells;
  uint64_t *claims = args->claims + first_slot;
  const uint8_t *classes = args->classes + first_slot;
  FOR_GROUP (cell, begin, end) claims[cell] = 0;
  CellCounts counts = classify_ordinary_cells(args, first_slot, begin, end);
  FOR_GROUP (cell, begin, counts.n_open ? end : begin) {
    if (classes[cell] != CLASS_OPEN) continue;
    classify_cell(args, event, cell, &counts);
    if (--counts.n_open == 0) break;
  }
  add_strip_counters(args->counters + (int64_t)event * N_GROW_COUNTERS + COUNT_SEED_CELLS,
                     counts.cells);
  if (args->cutflow) add_strip_counters(args->cutflow, counts.cutflow);
}

GROUP_KERNEL(classify_cells, GrowArgs, classify_strip, STRIP_THREADS)

// ---- Spreading ----

// One event's part of the arrays in GrowArgs.
typedef struct {
  int32_t last_cell;
  const uint8_t *classes;
  uint64_t *claims;
  int32_t *parents, *queue;
  Queued *queued;
} EventCells;

FORMULA EventCells cells_of_event(const GrowArgs *args, int32_t event) {
  const int32_t first_slot = event * args->readout.n_cells;
  const EventCells cells = {args->readout.n_cells - 1, args->classes + first_slot,
                            args->claims + first_slot, args->parents + first_slot,
                            args->queue + first_slot,  args->queued + event};
  return cells;
}

// Where in the queue the core cells of a level begin.
FORMULA int32_t level_start(const EventCells *cells, int level) {
  int32_t start = 0;
  for (int nearer = 0; nearer < level; nearer++) start += cells->queued->core[nearer];
  return start;
}

// Core cells from `begin` to `end` of the queue claim their neighbours, and add the new core cells
// to a level. Where the claims of two seeds meet on a cell that merges, they are one cluster.
STEP void claim_neighbours(const GrowArgs *args, const EventCells *cells, int32_t begin,
                           int32_t end, int level) {
  const int32_t start = level_start(cells, level);
  FOR_GROUP (task, begin * THREADS_PER_CELL, end * THREADS_PER_CELL) {
    prefetch_neighbours(args->spreading, cells->queue, task / THREADS_PER_CELL, end);
    const int32_t claimant = cells->queue[task / THREADS_PER_CELL];
    const uint64_t claim = cells->claims[claimant] - ONE_STEP;
    FOR_NEIGHBOURS (step, args->spreading, claimant, task % THREADS_PER_CELL, THREADS_PER_CELL) {
      const int32_t cell = claimant + *step;
      const int cell_class = cells->classes[cell];
      if (cell_class == CLASS_OUT) continue;
      const uint64_t earlier = atomic_max_u64(&cells->claims[cell], claim);
      if (earlier == 0 && cell_class == CLASS_TERMINAL)
        cells->queue[cells->last_cell - atomic_count(&cells->queued->terminal)] = cell;
      else if (earlier == 0)
        cells->queue[start + atomic_count(&cells->queued->core[level])] = cell;
      else if ((cell_class & CLASS_MERGES) && seed_in_claim(earlier) != seed_in_claim(claim))
        join_components(cells->parents, seed_in_claim(earlier), seed_in_claim(claim));
    }
  }
}

STEP void spread_share_of_level(const GrowArgs *args, int32_t team) {
  const EventCells cells = cells_of_event(args, team / WIDE_TEAMS);
  const int32_t start = level_start(&cells, args->level), count = cells.queued->core[args->level];
  const int32_t share = (count + WIDE_TEAMS - 1) / WIDE_TEAMS, skipped = team % WIDE_TEAMS * share;
  claim_neighbours(args, &cells, start + skipped, start + min_i32(skipped + share, count),
                   args->level + 1);
}

GROUP_KERNEL(spread_level, GrowArgs, spread_share_of_level, 256)

// Leaves each seed pointing at its root, which follows the cluster's best seed and holds ~number.
STEP int32_t number_clusters(const EventCells *cells, int32_t n_seeds) {
  GROUP_SHARED int32_t n_clusters;
  if (group_leader()) n_clusters = 0;
  FOR_GROUP (i, 0, n_seeds) {
    const int32_t seed = cells->queue[i], root = component_of(cells->parents, seed);
    if (root == seed) continue;
    atomic_min_i32(&cells->parents[seed], root);
    atomic_max_u64(&cells->claims[root], cells->claims[seed]);
  }
  group_sync();
  FOR_GROUP (i, 0, n_seeds) {
    const int32_t seed = cells->queue[i];
    if (cells->parents[seed] == seed) cells->parents[seed] = ~atomic_add_i32(&n_clusters, 1);
  }
  group_sync();
  return n_clusters;
}

// Spreads through all the levels beyond the wide ones, then numbers the clusters.
STEP void finish_spreading_in_event(const GrowArgs *args, int32_t event) {
  const EventCells cells = cells_of_event(args, event);
  const int32_t start = level_start(&cells, WIDE_LEVELS);
  int32_t end = start, n_terminal = 0;
  for (int depth = WIDE_LEVELS;; depth++) {
    const int32_t begin = end, earlier_terminal = n_terminal;
    end = start + cells.queued->core[WIDE_LEVELS];
    n_terminal = cells.queued->terminal;
    // So far out, nearness has run down to 0. Raising it to 1 keeps these cells from later claims.
    if (depth >= SEED_NEARNESS) {
      FOR_GROUP (i, begin, end) cells.claims[cells.queue[i]] |= ONE_STEP;
      FOR_GROUP (i, earlier_terminal, n_terminal)
        cells.claims[cells.queue[cells.last_cell - i]] |= ONE_STEP;
    }
    group_sync();
    if (begin == end) break;
    claim_neighbours(args, &cells, begin, end, WIDE_LEVELS);
    group_sync();
  }
  const int32_t n_clusters = number_clusters(&cells, cells.queued->core[0]);
  if (!group_leader()) return;
  args->sizes.clusters[event] = n_clusters;
  args->sizes.members[event] = end + n_terminal;
}

GROUP_KERNEL(finish_spreading, GrowArgs, finish_spreading_in_event, 1024)

// An item is a clustered cell. A seed's parent is the root of its cluster, and a root's is ~number.
STEP void list_grown_cell(const GrowArgs *args, int32_t number) {
  const int32_t event = range_of(args->sizes.members, args->sizes.n_events, number);
  const EventCells cells = cells_of_event(args, event);
  const int32_t nth = number - args->sizes.members[event];
  const int32_t n_core = level_start(&cells, WIDE_LEVELS + 1);
  const int32_t cell = cells.queue[nth < n_core ? nth : cells.last_cell - (nth - n_core)];
  const int32_t seed = seed_in_claim(cells.claims[cell]), above = cells.parents[seed];
  const int32_t proto = args->sizes.clusters[event] + ~(above < 0 ? above : cells.parents[above]);
  add_entry(&args->gathering, number, proto, cell);
  if (nth < cells.queued->core[0] && cells.parents[cell] < 0) args->seed_cell[proto] = seed;
}

ITEM_KERNEL(list_grown_cells, GrowArgs, list_grown_cell)
