// One sweep classifies every cell. From there on only the frontier is touched: a team takes an
// event, and all its seeds advance one link at a time.
#include "kernels/calo/grow.h"

#include "kernels/calo/teamwork.h"
#include "kernels/cells/components.h"

// ---- Cell classes ----

// Seeds and grow cells spread. They merge the clusters that reach them if they pass the grow test,
// which a seed fails only under unusual settings.
enum { CLASS_OUT = 0, CLASS_TERMINAL = 1, CLASS_SPREADS = 2, CLASS_MERGES = 4 };

// Enough for a masked cell to sit at the rim of a cluster, and no more.
#define MASKED_SIGNIFICANCE 0.00001f

// No later claim can beat a key with this bit.
#define SETTLED ((uint64_t)1 << 63)

FORMULA float tested_value(float significance, bool absolute) {
  return absolute ? fabsf(significance) : significance;
}

// A slightly late signal beside a much larger one that is in time may have leaked from it.
STEP bool is_crosstalk(const GrowArgs *args, int32_t slot, int32_t cell, float time) {
  const Readout *readout = &args->readout;
  const GrowCuts *cuts = &args->cuts;
  const float energy = energy_in(readout, slot);
  if (!(energy > 0 && in_group(readout, cell, CELL_CROSSTALK) && time > -cuts->time_limit &&
        time < cuts->time_limit + cuts->crosstalk_delta_t))
    return false;
  FOR_LINKS (link, args->in_phi, cell, 0, 1) {
    const int32_t beside = args->in_phi.cells[link], its_slot = slot - cell + beside;
    if (!(readout->signals.energy[its_slot] > cuts->crosstalk_energy_ratio * energy)) continue;
    const Pulse pulse = pulse_in(readout, its_slot, beside);
    if (!pulse.timed || fabsf(pulse.time) < cuts->time_limit) return true;
  }
  return false;
}

STEP bool is_late(const GrowArgs *args, int32_t slot, int32_t cell, float significance) {
  const GrowCuts *cuts = &args->cuts;
  const Pulse pulse = pulse_in(&args->readout, slot, cell);
  if (!pulse.timed || in_group(&args->readout, cell, CELL_PRESAMPLER)) return false;
  if (fabsf(pulse.time) < cuts->time_limit) return false;
  if (cuts->time_cut_spares_significant && significance > cuts->time_cut_max_significance)
    return false;
  return !(cuts->crosstalk && is_crosstalk(args, slot, cell, pulse.time));
}

STEP SeedCut first_failed_seed_cut(const GrowArgs *args, int32_t slot, int32_t cell,
                                   float significance) {
  const GrowCuts *cuts = &args->cuts;
  if (!(args->roles[cell] & MAY_CLUSTER)) return SEED_CUT_CALORIMETER;
  if (!(tested_value(significance, cuts->abs_seed) > cuts->seed_threshold))
    return SEED_CUT_THRESHOLD;
  if (cuts->time_cut && is_late(args, slot, cell, significance)) return SEED_CUT_TIME;
  if (!(args->roles[cell] & MAY_SEED)) return SEED_CUT_SAMPLING;
  return N_SEED_CUTS;
}

FORMULA int class_of(const GrowCuts *cuts, SeedCut failed, float significance) {
  if (failed == SEED_CUT_CALORIMETER) return CLASS_OUT;
  if (failed == SEED_CUT_TIME && cuts->time_cut_excludes_cell) return CLASS_OUT;
  if (tested_value(significance, cuts->abs_grow) > cuts->grow_threshold)
    return CLASS_SPREADS | CLASS_MERGES;
  if (failed == N_SEED_CUTS) return CLASS_SPREADS;
  return tested_value(significance, cuts->abs_cell) > cuts->cell_threshold ? CLASS_TERMINAL
                                                                           : CLASS_OUT;
}

STEP void plant_seed(const GrowArgs *args, int32_t event, int32_t cell, float significance) {
  const int32_t first_slot = event * args->readout.n_cells;
  const float rank = tested_value(significance, args->cuts.abs_seed);
  args->claims[first_slot + cell] = ranking_key(rank, cell) | SETTLED;
  args->parents[first_slot + cell] = cell;
  args->queue[first_slot + atomic_add_i32(&args->sizes.members[event], 1)] = cell;
}

FORMULA Counters one_cell(int counter) { return one_in(counter - COUNT_SEED_CELLS); }

STEP void classify_strip(const GrowArgs *args, int32_t strip) {
  const Readout *readout = &args->readout;
  const int32_t event = strip / strips_in(readout->n_cells);
  const int32_t begin = strip % strips_in(readout->n_cells) * STRIP;
  Counters counters = 0, cutflow = 0;
  FOR_WARP (cell, begin, min_i32(begin + STRIP, readout->n_cells)) {
    const int32_t slot = event * readout->n_cells + cell;
    const float energy = readout->signals.energy[slot], noise = noise_in(readout, slot, cell);
    args->claims[slot] = 0;
    if (!is_present(energy)) {
      args->classes[slot] = CLASS_OUT;
      continue;
    }
    float significance = MASKED_SIGNIFICANCE;
    if (!is_usable_noise(noise))
      counters += one_cell(COUNT_BAD_NOISE_CELLS);
    else if (is_masked(readout, slot, cell))
      counters += one_cell(COUNT_MASKED_CELLS);
    else
      significance = energy / noise;

    const SeedCut failed = first_failed_seed_cut(args, slot, cell, significance);
    const int cell_class = class_of(&args->cuts, failed, significance);
    args->classes[slot] = (uint8_t)cell_class;
    cutflow += one_in(failed);
    if (failed == SEED_CUT_TIME) counters += one_cell(COUNT_LATE_CELLS);
    if (failed == N_SEED_CUTS) {
      plant_seed(args, event, cell, significance);
      counters += one_cell(COUNT_SEED_CELLS);
    } else if (cell_class != CLASS_OUT) {
      counters += one_cell(cell_class == CLASS_TERMINAL ? COUNT_TERMINAL_CELLS : COUNT_GROW_CELLS);
    }
  }
  add_counters(args->counters + (int64_t)event * N_GROW_COUNTERS + COUNT_SEED_CELLS, counters);
  if (args->cutflow) add_counters(args->cutflow, cutflow);
}

WARP_KERNEL(classify_cells, GrowArgs, classify_strip)

// ---- Spreading ----

// One event's part of the arrays in GrowArgs.
typedef struct {
  int32_t last_cell;
  const uint8_t *classes;
  uint64_t *claims;
  int32_t *parents, *queue;
} Field;

FORMULA Field field_of(const GrowArgs *args, int32_t event) {
  const int32_t first_slot = event * args->readout.n_cells;
  const Field field = {args->readout.n_cells - 1, args->classes + first_slot,
                       args->claims + first_slot, args->parents + first_slot,
                       args->queue + first_slot};
  return field;
}

typedef struct {
  int32_t core, terminal;
} Queued;

// A cell follows the best of the seeds that reach it first. Where the claims of two seeds meet on
// a cell that merges, they are one cluster.
STEP void claim_cell(const Field *field, Queued *queued, int32_t cell, uint64_t claim) {
  const int cell_class = field->classes[cell];
  if (cell_class == CLASS_OUT) return;
  const uint64_t earlier = atomic_max_u64(&field->claims[cell], claim);
  if (earlier == 0) {
    if (cell_class == CLASS_TERMINAL)
      field->queue[field->last_cell - atomic_add_i32(&queued->terminal, 1)] = cell;
    else
      field->queue[atomic_add_i32(&queued->core, 1)] = cell;
  } else if ((cell_class & CLASS_MERGES) && number_in_key(earlier) != number_in_key(claim)) {
    join_components(field->parents, number_in_key(earlier), number_in_key(claim));
  }
}

// Leaves each seed pointing at its root, which follows the cluster's best seed and holds ~number.
STEP int32_t number_clusters(const Field *field, int32_t n_seeds) {
  GROUP_SHARED int32_t n_clusters;
  if (group_leader()) n_clusters = 0;
  FOR_GROUP (i, 0, n_seeds) {
    const int32_t seed = field->queue[i], root = component_of(field->parents, seed);
    if (root == seed) continue;
    atomic_min_i32(&field->parents[seed], root);
    atomic_max_u64(&field->claims[root], field->claims[seed]);
  }
  group_sync();
  FOR_GROUP (i, 0, n_seeds) {
    const int32_t seed = field->queue[i];
    if (field->parents[seed] == seed) field->parents[seed] = ~atomic_add_i32(&n_clusters, 1);
  }
  group_sync();
  return n_clusters;
}

STEP void spread_seeds_of_event(const GrowArgs *args, int32_t event) {
  GROUP_SHARED Queued queued;
  const Field field = field_of(args, event);
  const int32_t n_seeds = args->sizes.members[event];
  Queued settled = {n_seeds, 0};
  if (group_leader()) queued = settled;
  group_sync();

  for (int32_t frontier = 0; frontier < settled.core;) {
    FOR_GROUP (task, frontier * LINK_LANES, settled.core * LINK_LANES) {
      prefetch_links(&args->spreading, field.queue, task / LINK_LANES, settled.core);
      const int32_t cell = field.queue[task / LINK_LANES];
      const uint64_t claim = field.claims[cell] & ~SETTLED;
      FOR_LINKS (link, args->spreading, cell, task % LINK_LANES, LINK_LANES)
        claim_cell(&field, &queued, args->spreading.cells[link], claim);
    }
    group_sync();
    const Queued reached = queued;
    FOR_GROUP (i, settled.core, reached.core) field.claims[field.queue[i]] |= SETTLED;
    FOR_GROUP (i, settled.terminal, reached.terminal)
      field.claims[field.queue[field.last_cell - i]] |= SETTLED;
    frontier = settled.core;
    settled = reached;
    group_sync();
  }

  const int32_t n_clusters = number_clusters(&field, n_seeds);
  if (!group_leader()) return;
  args->n_seeds[event] = n_seeds;
  args->n_core[event] = settled.core;
  args->sizes.clusters[event] = n_clusters;
  args->sizes.members[event] = settled.core + settled.terminal;
}

GROUP_KERNEL(spread_seeds, GrowArgs, spread_seeds_of_event, 1024)

STEP void list_grown_cell(const GrowArgs *args, int32_t number) {
  const int32_t event = range_of(args->sizes.members, args->sizes.n_events, number);
  const Field field = field_of(args, event);
  const int32_t nth = number - args->sizes.members[event], n_core = args->n_core[event];
  const int32_t cell = field.queue[nth < n_core ? nth : field.last_cell - (nth - n_core)];
  const int32_t seed = number_in_key(field.claims[cell]), above = field.parents[seed];
  const int32_t draft = args->sizes.clusters[event] + ~(above < 0 ? above : field.parents[above]);
  add_entry(&args->gathering, number, draft, cell);
  if (nth < args->n_seeds[event] && field.parents[cell] < 0) args->seed_cell[draft] = seed;
}

ITEM_KERNEL(list_grown_cells, GrowArgs, list_grown_cell)
