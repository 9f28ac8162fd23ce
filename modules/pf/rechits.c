// The source of the particle-flow chain.
#include "kernels/pf/hit_checks.h"
#include "modules/cells/neighbours.h"
#include "modules/cells/no_time.h"
#include "modules/cells/showers.h"
#include "modules/pf/geometry.h"

enum { RECHITS, SHOWERS };

typedef struct {
  PfHits hits;
  Showers showers;
} Loaded;

typedef struct {
  const PfGeometry *geometry;
  CellNumbers numbers;
} RechitState;

static const RfParam layer_fields[] = {
    {PARAM(PfLayer, detector, NULL, "", "`detector` of its cells"), .max = INT8_MAX},
    {PARAM(PfLayer, depth, "1", "", "`depth` of its cells"), .max = INT8_MAX},
    {0},
};

static const RfParam params[] = {
    {RECORDS_PARAM(RechitParams, pf_layers, layer_fields, NULL,
                   "Names for the cells of one detector and depth, by which thresholds are given")},
    {KEYED_PARAM(RechitParams, "pf_layers", rechit_threshold, NULL, "GeV",
                 "Least energy of a rechit"),
     .min = PF_MIN_ENERGY, .max = 1e6},
    {PARAM(RechitParams, per_cell_thresholds, "false", "",
           "Let the table `thresholds` override the thresholds of the cells that it lists")},
    {NO_TIME_PARAM(RechitParams)},
    {PARAM(RechitParams, doubtful_energy, "50", "GeV", "Warn of MeV if most hits have more"),
     .max = INFINITY},
    {0},
};

static void configure(RfSetup *setup) {
  const RechitParams *own = setup->params;
  const RfRecords *layers = &own->pf_layers;
  const PfLayer *layer = layers->items;
  if (layers->count == 0) rf_setup_reject(setup, "pf_layers", "it needs at least one layer");
  for (int i = 0; i < layers->count; i++)
    for (int earlier = 0; earlier < i; earlier++)
      if (layer[i].detector == layer[earlier].detector && layer[i].depth == layer[earlier].depth)
        rf_setup_reject(setup, "pf_layers", "%s and %s have the same detector and depth",
                        layers->names[earlier], layers->names[i]);
  rf_setup_name_cuts(setup, layers->count, layers->names, "rechit_threshold");
  *NEW_CONSTANT(setup, PfLayers) = (PfLayers){layers->count, layers->names, own->rechit_threshold};
}

static void prepare(RfSetup *setup) {
  PfGeometry *geometry = NEW_CONSTANT(setup, PfGeometry);
  RechitState *state = setup->state;
  read_pf_geometry(setup, geometry, &state->numbers);
  state->geometry = geometry;
  prepare_showers(setup, SHOWERS);
}

static void check_hits(RfLoad *load, const PfHits *hits) {
  const CellNumbers *numbers = &((const RechitState *)load->state)->numbers;
  const int32_t n_words = (numbers->identifiers.count + 31) / 32;
  const HitCheckArgs args = {*hits, PF_MAX_ENERGY, n_words,
                             LOAD_SCRATCH(load, uint32_t, (int64_t)load->n_events * n_words),
                             load->first_bad};
  check_pf_hits(load->on, load->n_events, &args);
  const int32_t row = rf_load_bad_row(load);
  if (row < 0) return;
  const int32_t event = event_of(hits->rows, row), first = hits->rows.offsets[event];
  const char *name = cell_name(load->pool, numbers, hits->cell[row]);
  for (int32_t earlier = first; earlier < row; earlier++)
    if (hits->cell[earlier] == hits->cell[row])
      rf_load_reject(load, &pf_hits_file, event, row - first,
                     "cell %s is repeated: row %d has it too, and a cell has one hit at most", name,
                     earlier - first);
  rf_load_reject(load, &pf_hits_file, event, row - first, "energy %g of cell %s is above %g GeV",
                 (double)hits->energy[row], name, PF_MAX_ENERGY);
}

static void inspect_energies(RfLoad *load, const PfHits *hits) {
  const float limit = ((const RechitParams *)load->params)->doubtful_energy;
  int32_t n_high = 0;
  for (int32_t row = 0; row < hits->rows.count; row++) n_high += fabsf(hits->energy[row]) > limit;
  if (n_high > hits->rows.count / 2 && n_high > 2)
    rf_load_warn(load,
                 "most rechits have over %g GeV; if they are in MeV, give `energy` a `scale` of "
                 "0.001 in the source's tables.rechits.columns; if not, raise doubtful_energy",
                 (double)limit);
}

static void load_rechits(RfLoad *load, PfHits *hits) {
  const CellNumbers *numbers = &((const RechitState *)load->state)->numbers;
  rf_load_table(load, &pf_hits_file, has_own_identifiers(numbers) ? "energy time" : "*",
                AS(PfHits, hits));
  if (!hits->cell) rf_load_buffer(load, &hits->cell, hits->rows.count, sizeof *hits->cell);
  load_cell_numbers(load, numbers, &pf_hits_file, "cell", hits->rows, hits->cell);
  check_hits(load, hits);
  blank_marked_times(load, ((const RechitParams *)load->params)->no_time, hits->time,
                     hits->rows.count);
}

static void load(RfLoad *load) {
  Loaded *loaded = load->loaded;
  load_rechits(rf_load_where(load, &pf_hits_file), &loaded->hits);
  if (load->inspecting) inspect_energies(load, &loaded->hits);
  load_showers(load, SHOWERS, &loaded->showers);
}

static void run(RfWork *work) {
  const PfGeometry *geometry = ((const RechitState *)work->state)->geometry;
  const Loaded *loaded = work->loaded;
  const int32_t n_events = work->n_events, n_words = (geometry->n_cells + 31) / 32;
  RechitArgs args = {
      .hits = loaded->hits,
      .cells = geometry->cells,
      .neighbours = geometry->neighbours,
      .n_words = n_words,
      .occupied = SCRATCH(work, uint32_t, (int64_t)n_events * n_words),
      .before = SCRATCH(work, int32_t, (int64_t)n_events * n_words),
      .counts = KEEP(work, int32_t, n_events + 1),
      .counters = work->counters,
      .cutflow = work->cutflow,
  };
  mark_rechits(work->on, n_events, &args);
  args.rechits.rows = (Rows){rf_work_total(work, args.counts, n_events), n_events, args.counts};
  rf_work_output(work, RECHITS, AS(NewRechits, &args.rechits));
  write_rechits(work->on, n_events, &args);
  publish_showers(work, SHOWERS, &loaded->showers);
}

static const RfSource source = {
    .tables = (const RfFileTable *const[]){&pf_hits_file, &showers_file, &pf_cells_file,
                                           &neighbours_file, &pf_thresholds_file, NULL},
    .loaded_size = sizeof(Loaded),
    .load = load,
    .simulator = &pf_simulator,
    .gpu_batch = 256,
    .cpu_batch = 1,
};

const RfModule rechits_module = {
    .name = "rechits",
    .summary = "Reads calorimeter hits, and keeps those at or above their cell's threshold",
    .if_empty = "check that the energies are in GeV, and rechit_threshold",
    .inputs = (const RfInput[]){{0}},
    .outputs =
        (const RfOutput[]){{&rf_pf_rechits_type, VIEW_OF(NewRechits)}, {SHOWERS_OUTPUT}, {0}},
    .params = params,
    .params_size = sizeof(RechitParams),
    .state_size = sizeof(RechitState),
    .counters = "hits",
    .source = &source,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
