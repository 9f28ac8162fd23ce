#include "modules/jets/pileup.h"

typedef struct {
  ParticleParams particles;
  GridParams grid;
} PileupParams;

static const RfTableType pileup_type = {.name = "pileup",
                                        .meaning = "Measures of pile-up; a row for each event",
                                        COLUMNS(PILEUP_COLUMNS)};

static uint64_t *empty_cells(RfWork *work, PileupGrid grid) {
  return ZEROED(work, uint64_t, (int64_t)work->n_events * n_cells_of(grid));
}

const Density *densities_of(RfWork *work, Particles particles, GridParams given) {
  const PileupGrid grid = pileup_grid(given.max_rapidity, given.rho_cell_size);
  const DensityArgs args = {particles, grid, empty_cells(work, grid),
                            SCRATCH(work, uint64_t, particles.rows.count),
                            SCRATCH(work, Density, work->n_events)};
  estimate_density(work->on, work->n_events, &args);
  return args.densities;
}

const double *softkiller_cuts_of(RfWork *work, Particles particles, GridParams given) {
  const PileupGrid grid = pileup_grid(given.max_rapidity, given.softkiller_cell_size);
  const SoftKillerArgs args = {particles, grid, empty_cells(work, grid),
                               SCRATCH(work, double, work->n_events)};
  find_softkiller_cut(work->on, work->n_events, &args);
  return args.least_pt2;
}

static void run(RfWork *work) {
  const GridParams grid = ((const PileupParams *)work->params)->grid;
  const Particles particles = read_particles(work, false);
  PileupArgs args = {particles,
                     densities_of(work, particles, grid),
                     softkiller_cuts_of(work, particles, grid),
                     {.rows = row_for_each_event(work)}};
  rf_work_output(work, 0, AS(Pileup, &args.pileup));
  fill_pileup(work->on, work->n_events, &args);
}

const RfModule pileup_module = {
    .name = "pileup",
    .summary =
        "Measures the pile-up density rho and SoftKiller's threshold in one or several tables",
    .inputs = PARTICLE_INPUTS,
    .outputs = (const RfOutput[]){{&pileup_type, VIEW_OF(Pileup)}, {0}},
    .params = (const RfParam[]){PARTICLE_PARAMS, GRID_PARAMS(PileupParams), {0}},
    .params_size = sizeof(PileupParams),
    .state_size = sizeof(ParticleState),
    .counters = PARTICLE_COUNTERS,
    .configure = configure_particles,
    .prepare = prepare_particles,
    .run = run,
    .check = check_particles};
