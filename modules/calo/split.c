// Splits grown clusters around their local maxima, as ATLAS does.
#include "kernels/calo/split.h"

#include "modules/calo/clusters.h"
#include "modules/calo/neighbours.h"
#include "modules/cells/neighbours.h"
#include "recoflow/strips.h"

typedef struct {
  RfInts neighbours;
  bool restrict_ps, restrict_forward;
  SplitCuts cuts;
  RfInts primary_samplings, secondary_samplings;
} SplitParams;

#define CUT(field, ...) PARAM_IN(SplitParams, cuts, field, __VA_ARGS__)

static const RfParam params[] = {
    {CUT(min_energy, "500", "MeV", "Least energy of a local maximum"), .max = 1e12},
    {CUT(min_neighbours, "4", "", "Least number of its neighbours in its cluster"), .max = 1e6},
    {CHOICE_PARAM(SplitParams, primary_samplings, NULL, "Where maxima always count"),
     .names_of = "samplings"},
    {CHOICE_PARAM(SplitParams, secondary_samplings, NULL,
                  "Where they count unless a better one lies before or behind them"),
     .names_of = "samplings"},
    NEIGHBOUR_PARAMS(SplitParams, "false"),
    {CUT(share_border_cells, "true", "",
         "A cell that two parts reach at once belongs to both, with weights")},
    {CUT(shower_scale, "50", "mm",
         "Distance over which a part's claim to a shared cell falls by a factor e"),
     .min = 1e-3, .max = 1e9},
    {CUT(abs_energy, "true", "", "Maxima and weights go by the absolute energy")},
    {0},
};

typedef struct {
  const CaloGeometry *geometry;
  const uint8_t *tiers;
  NeighbourSteps neighbours, spreading, overlaps;
  bool maximum_spans_parent;
} SplitState;

static void configure(RfSetup *setup) {
  const CaloClustering *parents = FIND_CONSTANT(setup, CaloClustering);
  if (!parents || parents->shares_cells)
    rf_setup_reject(setup, NULL, "it takes clusters that share no cells: wire it to a `grow` node");
  static const char *const keys[] = {[TIER_PRIMARY] = "primary", [TIER_SECONDARY] = "secondary"};
  rf_setup_name_cuts(setup, COUNT_OF(keys), keys,
                     "min_energy local_maximum min_neighbours overlap");
  NEW_CONSTANT(setup, CaloClustering)->shares_cells = true;
}

static uint8_t *cell_tiers(RfSetup *setup, const CaloGeometry *geometry) {
  const SplitParams *chosen = setup->params;
  uint8_t *tiers = NEW(setup->pool, uint8_t, geometry->readout.n_cells);
  for (int32_t cell = 0; cell < geometry->readout.n_cells; cell++) {
    const int32_t record = sampling_record(geometry, cell);
    tiers[cell] = list_holds(chosen->primary_samplings, record)     ? TIER_PRIMARY
                  : list_holds(chosen->secondary_samplings, record) ? TIER_SECONDARY
                                                                    : TIER_NEITHER;
  }
  return tiers;
}

// Lists, for one cell after another, what chains of links lead to.
typedef struct {
  RfPool *pool;
  const uint8_t *tiers;
  int32_t walk;            // counts the walks
  int32_t *seen_in, *todo; // by cell: the last walk that met it; and the cells yet to leave
  int32_t *reached, n_reached;
} Walker;

static void walk_from(Walker *walker, const Neighbours *neighbours, int32_t start) {
  int32_t n_todo = 0;
  walker->todo[n_todo++] = start;
  walker->seen_in[start] = ++walker->walk;
  while (n_todo > 0) {
    const int32_t cell = walker->todo[--n_todo];
    for (int32_t entry = neighbours->starts[cell]; entry < neighbours->starts[cell + 1]; entry++) {
      const int32_t next = neighbours->cells[entry];
      if (walker->seen_in[next] == walker->walk) continue;
      walker->seen_in[next] = walker->walk;
      walker->todo[n_todo++] = next;
      if (walker->tiers[next] != TIER_NEITHER)
        *APPEND(walker->pool, walker->reached, walker->n_reached) = next;
    }
  }
}

// For each secondary cell, those that lie before or behind it. A chain never changes direction.
static NeighbourSteps tabulate_overlaps(RfSetup *setup, const uint8_t *tiers, uint32_t kinds) {
  enum { MOST_OVERLAPS = 1 << 29 };
  const Neighbours *neighbours = NEED_CONSTANT(setup, CaloNeighbours);
  const int32_t n_cells = neighbours->n_cells;
  RfPool *scratch = rf_pool_new(setup->pool);
  const Neighbours inwards =
      select_neighbours(scratch, neighbours, kinds & (1 << PREV_IN_SAMP | 1 << PREV_SUPER_CALO));
  const Neighbours outwards =
      select_neighbours(scratch, neighbours, kinds & (1 << NEXT_IN_SAMP | 1 << NEXT_SUPER_CALO));
  Walker walker = {.pool = scratch,
                   .tiers = tiers,
                   .seen_in = NEW(scratch, int32_t, n_cells),
                   .todo = NEW(scratch, int32_t, n_cells)};
  int32_t *starts = NEW(scratch, int32_t, n_cells + 1);
  for (int32_t cell = 0; cell < n_cells; cell++) {
    if (tiers[cell] == TIER_SECONDARY) {
      walk_from(&walker, &inwards, cell);
      walk_from(&walker, &outwards, cell);
    }
    if (walker.n_reached > MOST_OVERLAPS)
      rf_setup_reject_row(setup, &neighbours_file, -1,
                          "chains of links between samplings join over %d pairs of cells: see that "
                          "they lead only inwards or outwards, as their kinds say",
                          MOST_OVERLAPS);
    starts[cell + 1] = walker.n_reached;
  }
  const Neighbours reached = {
      .n_cells = n_cells, .n_entries = walker.n_reached, .starts = starts, .cells = walker.reached};
  const NeighbourSteps overlaps = constant_steps(setup, &reached);
  rf_pool_free(scratch);
  return overlaps;
}

static void prepare(RfSetup *setup) {
  const SplitParams *chosen = setup->params;
  const uint32_t kinds = chosen_kinds(chosen->neighbours);
  SplitState *state = setup->state;
  state->geometry = NEED_CONSTANT(setup, CaloGeometry);
  const uint8_t *tiers = cell_tiers(setup, state->geometry);
  state->tiers = CONSTANT_ARRAY(setup, tiers, state->geometry->readout.n_cells);
  state->neighbours = neighbours_of_kinds(setup, kinds);
  const bool restricted = chosen->restrict_ps || chosen->restrict_forward;
  state->spreading =
      restricted ? spreading_neighbours(setup, kinds, chosen->restrict_ps, chosen->restrict_forward)
                 : state->neighbours;
  state->overlaps = tabulate_overlaps(setup, tiers, kinds);
  const uint32_t grown_along = NEED_CONSTANT(setup, CaloClustering)->grown_along;
  state->maximum_spans_parent =
      !restricted && !(grown_along & ~kinds) && neighbours_are_mutual(setup, kinds);
}

static void prepare_plans(RfWork *work, SplitArgs *args) {
  enum { ROWS_PER_TEAM = 256 }; // about one item for each team in ordinary events
  const int32_t n_rows = args->parents.members.rows.count;
  const int32_t n_parents = args->parents.clusters.rows.count;
  const int32_t n_teams = (n_rows + ROWS_PER_TEAM - 1) / ROWS_PER_TEAM;
  int32_t *counts = ZEROED(work, int32_t, 2);
  args->secondary_rows = (WorkList){&counts[0], SCRATCH(work, int32_t, n_rows), n_teams};
  args->regrown_parents = (WorkList){&counts[1], SCRATCH(work, int32_t, n_parents), n_teams};
  args->plans = ZEROED(work, ParentPlan, n_parents);
}

// A row has an entry for each of the two parts that may share it.
static void gather_parts(RfWork *work, SplitArgs *args) {
  const int32_t n_rows = args->parents.members.rows.count, n_entries = 2 * n_rows;
  ProtoClusters *protos = &args->protos;
  *protos = start_protos(work, &args->sizes);
  protos->cell = SCRATCH(work, int32_t, protos->n_members);
  protos->weight = SCRATCH(work, float, protos->n_members);
  protos->owned = SCRATCH(work, uint8_t, protos->n_members);
  const int32_t n_parts = protos->rows.count;
  args->cores = SCRATCH(work, PartCore, n_parts);
  args->gathering = start_gathering(work, protos, n_entries);
  list_shares(work->on, n_rows, args);
  finish_gathering(work, &args->gathering, protos, n_entries);
  measure_cores(work->on, n_parts, args);
  weigh_shares(work->on, n_parts, args);
}

static void run(RfWork *work) {
  const SplitState *state = work->state;
  const ClusteredEvents parents = clustered_events(work, state->geometry);
  const int32_t n_rows = parents.members.rows.count, n_parents = parents.clusters.rows.count;
  SplitArgs args = {.parents = parents,
                    .cuts = ((const SplitParams *)work->params)->cuts,
                    .tiers = state->tiers,
                    .neighbours = state->neighbours,
                    .spreading = state->spreading,
                    .overlaps = state->overlaps,
                    .maximum_spans_parent = state->maximum_spans_parent,
                    .counters = work->counters,
                    .cutflow = work->cutflow,
                    .failed = SCRATCH(work, uint8_t, n_rows),
                    .regrowth = SCRATCH(work, Regrowth, n_rows),
                    .queue = SCRATCH(work, int32_t, n_rows),
                    .sizes = new_event_sizes(work)};
  prepare_plans(work, &args);
  find_owners(work, &args.parents);
  find_candidates(work->on, n_rows, &args);
  check_overlaps(work->on, args.secondary_rows.n_teams, &args);
  plan_parents(work->on, n_parents, &args);
  regrow_parents(work->on, args.regrown_parents.n_teams, &args);
  if (work->cutflow) count_maximum_cuts(work->on, strips_in(n_rows), &args);

  gather_parts(work, &args);
  publish_protos(work, &parents.readout, &args.protos, &args.sizes, (ClusterCut){.applies = false},
                 N_SPLIT_COUNTERS);
}

const RfModule split_module = {
    .name = "split",
    .summary = "Splits calorimeter clusters around their local maxima, and shares the borders",
    .inputs = cluster_inputs,
    .outputs = cluster_outputs,
    .params = params,
    .params_size = sizeof(SplitParams),
    .state_size = sizeof(SplitState),
    .counters = "members maxima shared_cells rest_clusters",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
