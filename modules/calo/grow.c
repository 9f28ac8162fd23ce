// Grows topological clusters from significant cells, as ATLAS does (Eur. Phys. J. C 77 (2017) 490).
#include "kernels/calo/grow.h"

#include "modules/calo/clusters.h"
#include "modules/calo/neighbours.h"
#include "recoflow/strips.h"

typedef struct {
  RfInts neighbours;
  bool restrict_ps, restrict_forward;
  GrowCuts cuts;
  RfInts calorimeters, seed_samplings;
  float et_cut;
  bool abs_et_cut;
} GrowParams;

#define CUT(field, ...) PARAM_IN(GrowParams, cuts, field, __VA_ARGS__)

static const RfParam params[] = {
    {CUT(seed_threshold, "4", "", "A seed's energy is more than this times its noise"), .min = -1e6,
     .max = 1e6},
    {CUT(grow_threshold, "2", "", "The same for a cell that spreads its cluster"), .min = -1e6,
     .max = 1e6},
    {CUT(cell_threshold, "0", "", "The same for a cell that joins at the rim"), .min = -1e6,
     .max = 1e6},
    {CUT(abs_seed, "true", "", "seed_threshold is on the absolute energy")},
    {CUT(abs_grow, "true", "", "grow_threshold is on the absolute energy")},
    {CUT(abs_cell, "true", "", "cell_threshold is on the absolute energy")},
    {CHOICE_PARAM(GrowParams, calorimeters, NULL, "Only their cells are clustered"),
     .names_of = "subcalorimeters"},
    {CHOICE_PARAM(GrowParams, seed_samplings, NULL, "Only their cells can be seeds"),
     .names_of = "samplings"},
    NEIGHBOUR_PARAMS(GrowParams, "true"),
    {CUT(time_cut, "false", "", "A late cell is no seed")},
    {CUT(time_limit, "12.5", "ns", "A cell is late from this |time| on"), .max = 1e6},
    {CUT(time_cut_excludes_cell, "false", "",
         "A cell that the time cut stops as a seed joins no cluster at all")},
    {CUT(time_cut_spares_significant, "false", "",
         "A cell above time_cut_max_significance is never late")},
    {CUT(time_cut_max_significance, "20", "", "Signed energy over noise, for that"), .max = 1e6},
    {CUT(crosstalk, "false", "",
         "A cell is not late if a much hotter one beside it in phi is in time")},
    {CUT(crosstalk_delta_t, "15", "ns", "How far past time_limit that excuse holds"), .max = 1e6},
    {CUT(crosstalk_energy_ratio, "4", "", "How many times hotter the other cell is"), .max = 1e6},
    {PARAM(GrowParams, et_cut, "-1e-16", "MeV", "A cluster's et must be above this"), .min = -1e12,
     .max = 1e12},
    {PARAM(GrowParams, abs_et_cut, "true", "", "et_cut is on |et|")},
    {0},
};

typedef struct {
  const CaloGeometry *geometry;
  const uint8_t *roles;
  NeighbourSteps spreading, in_phi;
} GrowState;

static void configure(RfSetup *setup) {
  static const char *const keys[] = {"seed"};
  rf_setup_name_cuts(setup, 1, keys, "calorimeters seed_threshold time_cut seed_samplings");
  const GrowParams *chosen = setup->params;
  NEW_CONSTANT(setup, CaloClustering)->grown_along = chosen_kinds(chosen->neighbours);
}

static const uint8_t *cell_roles(RfSetup *setup, const CaloGeometry *geometry) {
  const GrowParams *chosen = setup->params;
  uint8_t *roles = NEW(setup->pool, uint8_t, geometry->readout.n_cells);
  for (int32_t cell = 0; cell < geometry->readout.n_cells; cell++) {
    const int32_t record = sampling_record(geometry, cell);
    if (list_holds(chosen->calorimeters, geometry->samplings[record].subcalorimeter))
      roles[cell] = MAY_CLUSTER | (list_holds(chosen->seed_samplings, record) ? MAY_SEED : 0);
  }
  return CONSTANT_ARRAY(setup, roles, geometry->readout.n_cells);
}

enum { GROW_CELLS, GROW_SIGNALS };

static void prepare(RfSetup *setup) {
  const GrowParams *chosen = setup->params;
  GrowState *state = setup->state;
  state->geometry = NEED_CONSTANT(setup, CaloGeometry);
  need_noise(setup, "growing clusters");
  if (chosen->cuts.time_cut && !rf_setup_has(setup, GROW_CELLS, "time"))
    rf_setup_warn(setup,
                  "time_cut is on, but the events have no column 'time', so no cell is late");
  state->roles = cell_roles(setup, state->geometry);
  state->spreading = spreading_neighbours(setup, chosen_kinds(chosen->neighbours),
                                          chosen->restrict_ps, chosen->restrict_forward);
  if (chosen->cuts.time_cut && chosen->cuts.crosstalk)
    state->in_phi = neighbours_of_kinds(setup, IN_PHI);
}

static void run(RfWork *work) {
  const GrowParams *chosen = work->params;
  const GrowState *state = work->state;
  const CaloReadout readout = readout_of(work, state->geometry, GROW_SIGNALS);
  const int32_t n_slots = readout.signals.rows.count, n_events = work->n_events;
  GrowArgs args = {.readout = readout,
                   .cuts = chosen->cuts,
                   .roles = state->roles,
                   .spreading = state->spreading,
                   .in_phi = state->in_phi,
                   .counters = work->counters,
                   .cutflow = work->cutflow,
                   .classes = SCRATCH(work, uint8_t, n_slots),
                   .claims = SCRATCH(work, uint64_t, n_slots),
                   .parents = SCRATCH(work, int32_t, n_slots),
                   .queue = SCRATCH(work, int32_t, n_slots),
                   .queued = ZEROED(work, Queued, n_events),
                   .sizes = new_event_sizes(work)};
  classify_cells(work->on, n_events * strips_in(readout.n_cells), &args);
  for (args.level = 0; args.level < WIDE_LEVELS; args.level++)
    spread_level(work->on, rf_work_count(work, (int64_t)n_events * WIDE_TEAMS), &args);
  finish_spreading(work->on, n_events, &args);

  ProtoClusters protos = start_protos(work, &args.sizes);
  args.seed_cell = protos.seed_cell;
  args.gathering = start_gathering(work, &protos, protos.n_members);
  list_grown_cells(work->on, protos.n_members, &args);
  finish_gathering(work, &args.gathering, &protos, protos.n_members);
  protos.cell = args.gathering.items;

  const ClusterCut cut = {.et = chosen->et_cut, .absolute = chosen->abs_et_cut, .applies = true};
  publish_protos(work, &readout, &protos, &args.sizes, cut, N_GROW_COUNTERS);
}

const RfModule grow_module = {
    .name = "grow",
    .summary = "Grows topological clusters from calorimeter cells that stand out of the noise",
    .if_empty =
        "check that the cells' energies and their noise are both in MeV, and seed_threshold",
    .inputs = (const RfInput[]){[GROW_CELLS] = {"cells", .type = &rf_calo_readout_type},
                                [GROW_SIGNALS] = {"signals", CALO_SIGNALS_INPUT},
                                {0}},
    .outputs = cluster_outputs,
    .params = params,
    .params_size = sizeof(GrowParams),
    .state_size = sizeof(GrowState),
    .counters = "members dropped_clusters seed_cells grow_cells terminal_cells late_cells "
                "masked_cells bad_noise_cells",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
