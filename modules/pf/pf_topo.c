// Finds the seeds and the topo clusters of the particle-flow chain.
#include "kernels/pf/topo.h"
#include "modules/pf/geometry.h"
#include "recoflow/strips.h"

enum { RECHITS_IN };
enum { TOPOS, RECHITS, SEEDS };

typedef struct {
  const float *seed_energy, *seed_et;
  int32_t veto_neighbours, topo_neighbours;
} TopoParams;

typedef struct {
  const PfCell *cells;
  const SeedThresholds *thresholds;
} TopoState;

static const RfParam params[] = {
    {KEYED_PARAM(TopoParams, "pf_layers", seed_energy, NULL, "GeV",
                 "A seed has more energy than this, which is at least rechit_threshold"),
     .min = PF_MIN_ENERGY, .max = 1e6},
    {KEYED_PARAM(TopoParams, "pf_layers", seed_et, "0", "GeV", "A seed has more transverse energy"),
     .max = 1e6},
    {CHOICE_PARAM(TopoParams, veto_neighbours, "sides",
                  "The neighbours that must not have more energy than a seed"),
     .choices = NEIGHBOUR_CHOICES},
    {CHOICE_PARAM(TopoParams, topo_neighbours, "all",
                  "The neighbours that are in the same topo cluster"),
     .choices = NEIGHBOUR_CHOICES},
    {0},
};

static void configure(RfSetup *setup) {
  const TopoParams *own = setup->params;
  const PfLayers *layers = NEED_CONSTANT(setup, PfLayers);
  for (int i = 0; i < layers->count; i++)
    if (own->seed_energy[i] < layers->rechit_thresholds[i])
      rf_setup_reject(setup, "seed_energy", "in layer %s it is %g, below rechit_threshold, %g",
                      layers->names[i], (double)own->seed_energy[i],
                      (double)layers->rechit_thresholds[i]);
  rf_setup_name_cuts(setup, layers->count, layers->names, "seed_energy seed_et veto_neighbours");
}

static void prepare(RfSetup *setup) {
  const TopoParams *own = setup->params;
  const PfGeometry *geometry = NEED_CONSTANT(setup, PfGeometry);
  const PfThresholdTable *table = &geometry->thresholds;
  const float *energy = values_by_cell(setup->pool, geometry, own->seed_energy, table->seed_energy);
  const float *et = values_by_cell(setup->pool, geometry, own->seed_et, table->seed_et);
  for (int32_t row = 0; row < table->rows.count; row++) {
    const int32_t cell = table->cell[row];
    if (energy[cell] < geometry->host_cells[cell].threshold)
      rf_setup_reject_row(
          setup, &pf_thresholds_file, row,
          "cell %d has seed_energy %g, below its rechit_threshold, %g; raise it in a "
          "column 'seed_energy' of this table",
          cell, (double)energy[cell], (double)geometry->host_cells[cell].threshold);
  }
  SeedThresholds *thresholds = NEW(setup->pool, SeedThresholds, geometry->n_cells);
  for (int32_t cell = 0; cell < geometry->n_cells; cell++)
    thresholds[cell] = (SeedThresholds){
        energy[cell], et[cell], (float)(1 / cosh_f64((double)geometry->host_cells[cell].eta))};
  *(TopoState *)setup->state =
      (TopoState){geometry->cells, CONSTANT_ARRAY(setup, thresholds, geometry->n_cells)};
}

static void run(RfWork *work) {
  const TopoParams *own = work->params;
  const TopoState *state = work->state;
  TopoArgs args = {.cells = state->cells,
                   .thresholds = state->thresholds,
                   .n_vetoing = kinds_of_choice(own->veto_neighbours),
                   .n_joining = kinds_of_choice(own->topo_neighbours),
                   .counters = work->counters,
                   .cutflow = work->cutflow};
  rf_work_input(work, RECHITS_IN, AS(TopoRechits, &args.rechits));
  rf_work_annotate(work, RECHITS, AS(RechitLabels, &args.labels));
  const int32_t n_events = work->n_events, n = args.rechits.rows.count;
  const int32_t n_bins = rf_work_count(work, 2 * (int64_t)n);
  args.parent = SCRATCH(work, int32_t, n);
  args.bin = SCRATCH(work, int32_t, n);
  args.rank = SCRATCH(work, int32_t, n);
  args.bin_starts = SCRATCH(work, int32_t, n_bins + 1);
  args.roots_before = SCRATCH(work, int32_t, n + 1);
  args.seeds_before = SCRATCH(work, int32_t, n + 1);
  args.topo_offsets = KEEP(work, int32_t, n_events + 1);
  args.seed_offsets = KEEP(work, int32_t, n_events + 1);

  find_pf_seeds(work->on, short_strips_in(n), &args);
  join_pf_rechits(work->on, n, &args);
  bin_pf_rechits(work->on, n, &args);
  rank_pf_rechits(work->on, n_events, &args);
  rf_work_scan(work, args.bin_starts, n_bins);
  args.topos.rows = (Rows){rf_work_total(work, args.roots_before, n), n_events, args.topo_offsets};
  args.seeds.rows = (Rows){rf_work_total(work, args.seeds_before, n), n_events, args.seed_offsets};
  rf_work_output(work, TOPOS, AS(PfTopos, &args.topos));
  rf_work_output(work, SEEDS, AS(PfSeeds, &args.seeds));
  write_pf_topos(work->on, n, &args);
  summarise_pf_topos(work->on, n_events, &args);
}

const RfModule pf_topo_module = {
    .name = "pf_topo",
    .summary = "Finds the seeds among the rechits, and joins adjoining rechits into topo clusters",
    .inputs = (const RfInput[]){{"rechits", &rf_pf_rechits_type, VIEW_OF(TopoRechits)}, {0}},
    .outputs = (const RfOutput[]){{&rf_pf_topos_type, VIEW_OF(PfTopos)},
                                  {&rf_pf_rechits_type, VIEW_OF(RechitLabels), .annotates = true},
                                  {&rf_pf_seeds_type, VIEW_OF(PfSeeds)},
                                  {0}},
    .params = params,
    .params_size = sizeof(TopoParams),
    .state_size = sizeof(TopoState),
    .counters = "seeds seeded_topo_clusters largest_topo_cluster slots",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
