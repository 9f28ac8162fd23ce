// The source of the calorimeter chain.
#include "modules/calo/cell_loading.h"
#include "modules/cells/neighbours.h"
#include "modules/cells/no_time.h"

static const RfParam subcalorimeter_fields[] = {
    {PARAM(Subcalorimeter, tile, "false", "",
           "Its cells are scintillating tiles with two photomultipliers, not liquid argon")},
    {0},
};

static const RfParam sampling_fields[] = {
    {PARAM(CaloSampling, number, NULL, "", "Its value in the geometry's column `sampling`"),
     .max = 255},
    {CHOICE_PARAM(CaloSampling, subcalorimeter, NULL, "Where it belongs"),
     .names_of = "subcalorimeters"},
    {PARAM(CaloSampling, barrel, "false", "",
           "For center_lambda its front face is a cylinder, not a plane")},
    {PARAM(CaloSampling, presampler, "false", "",
           "restrict_ps applies, and its times are not used")},
    {PARAM(CaloSampling, em, "false", "", "It counts in eng_frac_em")},
    {PARAM(CaloSampling, has_inner_wheel, "false", "",
           "Its cells beyond inner_wheel_eta count in n_cells_eme2_inner")},
    {PARAM(CaloSampling, forward_eta, ".inf", "", "restrict_forward applies from this |eta| on"),
     .max = INFINITY_F64},
    {PARAM(CaloSampling, crosstalk_eta, "0", "",
           "Below this |eta| cross-talk can excuse a late cell"),
     .max = INFINITY_F64},
    {0},
};

#define PROVENANCE(...) PARAM_IN(CellsParams, provenance, __VA_ARGS__)

static const RfParam params[] = {
    {RECORDS_PARAM(CellsParams, subcalorimeters, subcalorimeter_fields, NULL,
                   "The parts of the calorimeter")},
    {RECORDS_PARAM(CellsParams, samplings, sampling_fields, NULL, "Its layers")},
    {PARAM(CellsParams, noise_table, "noise", "",
           "A table, among the inputs or beside the geometry, whose rows replace the geometry's "
           "noise. Under its default name it is optional"),
     .is_name = true},
    {PARAM(CellsParams, noise_column, "noise", "",
           "The column of that table, or of the geometry, that holds the noise"),
     .is_name = true},
    {PARAM(CellsParams, noise_fallback, "0", "MeV",
           "Noise of the cells that have no positive one; 0 leaves them masked"),
     .max = 1e9},
    {PARAM(CellsParams, two_gaussian_noise, "true", "",
           "Tile cells use the noise table's two-Gaussian constants, if it has them")},
    {CHOICE_PARAM(CellsParams, pileup_noise, "none", "How pile-up adds to two-Gaussian noise"),
     .choices = "none quadratic linear"},
    {PARAM(CellsParams, luminosity, "0", "", "Scales that pile-up noise"), .max = 1e9},
    {PROVENANCE(predicted_is_good, "true", "",
                "A bad cell whose energy was taken from its trigger tower is not masked")},
    {PROVENANCE(lar_bad_bits, "2048", "",
                "A liquid-argon cell is bad if its provenance has all these bits"),
     .min = 1, .max = UINT16_MAX},
    {PROVENANCE(lar_predicted_bits, "512", "",
                "With any of these, its energy was taken from its trigger tower"),
     .max = UINT16_MAX},
    {PROVENANCE(lar_timed_bits, "8192", "", "With any of these, it has a time"), .max = UINT16_MAX},
    {PROVENANCE(tile_bad_bits, "2056", "",
                "A tile cell is bad if its provenance has all these bits"),
     .min = 1, .max = UINT16_MAX},
    {PROVENANCE(tile_timed_bits, "32896", "", "With any of these, it has a time"),
     .max = UINT16_MAX},
    {NO_TIME_PARAM(CellsParams)},
    {PARAM(CellsParams, doubtful_size, "1000", "mm",
           "Warn of a geometry in cm if all its cells are this near the origin"),
     .max = 1e6},
    {0},
};

static void configure(RfSetup *setup) {
  const RfRecords records = ((const CellsParams *)setup->params)->samplings;
  const CaloSampling *samplings = records.items;
  for (int i = 0; i < records.count; i++)
    for (int earlier = 0; earlier < i; earlier++)
      if (samplings[earlier].number == samplings[i].number)
        rf_setup_reject(setup, "samplings", "%s and %s both have number %d", records.names[earlier],
                        records.names[i], samplings[i].number);
}

static void omit_unless_read(RfSetup *setup, const char *column, bool from_signals) {
  if (rf_setup_events_have(setup, &calo_readout_file, column)) return;
  rf_setup_omit(setup, READOUT, column);
  if (from_signals) rf_setup_omit(setup, SIGNALS, column);
}

static void make_neighbours(RfSetup *setup, void *constant) {
  const CellsState *state = setup->state;
  *(CaloNeighbours *)constant = read_neighbours(setup, &state->numbers, N_NEIGHBOUR_KINDS);
}

static void prepare(RfSetup *setup) {
  CellsState *state = setup->state;
  CaloGeometry *geometry = NEW_CONSTANT(setup, CaloGeometry);
  const float *geometry_noise = read_geometry(setup, geometry, &state->numbers);
  state->n_cells = geometry->readout.n_cells;
  state->is_dense = !rf_setup_events_have(setup, &calo_readout_file, "cell");
  state->has_gains = rf_setup_events_have(setup, &calo_readout_file, "gain");
  state->has_provenances = rf_setup_events_have(setup, &calo_readout_file, "provenance");
  state->by_gain = read_noise(setup, geometry, &state->numbers, geometry_noise, &state->noise);
  LAZY_CONSTANT(setup, CaloNeighbours, make_neighbours);
  if (!state->by_gain) rf_setup_omit(setup, SIGNALS, "noise");
  omit_unless_read(setup, "time", false);
  omit_unless_read(setup, "quality", false);
  omit_unless_read(setup, "gain", true);
  omit_unless_read(setup, "provenance", true);
  prepare_showers(setup, SHOWERS);
}

static void run(RfWork *work) {
  const CellsParams *chosen = work->params;
  const CellsState *state = work->state;
  const LoadedCells *loaded = work->loaded;
  ReadoutTable listed = loaded->readout;
  rf_work_output(work, READOUT, AS(ReadoutTable, &listed));
  NoiseArgs args = {state->n_cells, loaded->signals, state->by_gain,
                    (PileupNoise)chosen->pileup_noise, chosen->luminosity};
  rf_work_output(work, SIGNALS, AS(SignalTable, &args.signals));
  if (args.by_gain) find_noise(work->on, args.signals.rows.count, &args);
  publish_showers(work, SHOWERS, &loaded->showers);
}

static const RfSource source = {
    .tables = (const RfFileTable *const[]){&calo_readout_file, &calo_geometry_file,
                                           &neighbours_file, &calo_noise_file, &showers_file, NULL},
    .loaded_size = sizeof(LoadedCells),
    .load = load_cells,
    .simulator = &calo_simulator,
    .gpu_batch = 64,
    .cpu_batch = 1,
};

const RfModule cells_module = {
    .name = "cells",
    .summary = "Reads the cells of a calorimeter, with their geometry and noise",
    .outputs = (const RfOutput[]){[READOUT] = {&rf_calo_readout_type, VIEW_OF(ReadoutTable),
                                               .on_demand = CALO_READOUT_COLUMNS(COLUMN_WORD)},
                                  [SIGNALS] = {&rf_calo_signals_type, VIEW_OF(SignalTable)},
                                  [SHOWERS] = {SHOWERS_OUTPUT},
                                  {0}},
    .params = params,
    .params_size = sizeof(CellsParams),
    .state_size = sizeof(CellsState),
    .source = &source,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
