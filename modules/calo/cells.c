// The source of the calorimeter chain. Energies travel for every cell, so that a neighbour's is one
// look-up away; times and qualities only for the cells that have them.
#include "modules/calo/geometry.h"
#include "modules/cells/neighbours.h"
#include "modules/cells/no_time.h"
#include "modules/cells/showers.h"

enum { READOUT, SIGNALS, SHOWERS };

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
           "noise. Under its default name it is optional")},
    {PARAM(CellsParams, noise_column, "noise", "",
           "The column of that table, or of the geometry, that holds the noise")},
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

typedef struct {
  CellNumbers numbers;
  int32_t n_cells;
  const float *noise;       // on the host
  const GainNoise *by_gain; // for kernels; NULL unless the noise depends on the event
} CellsState;

static void make_neighbours(RfSetup *setup, void *constant) {
  const CellsState *state = setup->state;
  *(CaloNeighbours *)constant = read_neighbours(setup, &state->numbers, N_NEIGHBOUR_KINDS);
}

static void prepare(RfSetup *setup) {
  CellsState *state = setup->state;
  CaloGeometry *geometry = NEW_CONSTANT(setup, CaloGeometry);
  const float *geometry_noise = read_geometry(setup, geometry, &state->numbers);
  state->n_cells = geometry->readout.n_cells;
  state->by_gain = read_noise(setup, geometry, &state->numbers, geometry_noise, &state->noise);
  LAZY_CONSTANT(setup, CaloNeighbours, make_neighbours);
  if (!state->by_gain) rf_setup_omit(setup, SIGNALS, "noise");
  omit_unless_read(setup, "time", false);
  omit_unless_read(setup, "quality", false);
  omit_unless_read(setup, "gain", true);
  omit_unless_read(setup, "provenance", true);
  prepare_showers(setup, SHOWERS);
}

typedef struct {
  ReadoutTable readout;
  SignalTable signals;
  Showers showers;
} Loaded;

static void place_cells(RfLoad *load, const ReadoutTable *listed, int32_t event, int32_t n_cells) {
  const SignalTable *signals = &((Loaded *)load->loaded)->signals;
  const int32_t begin = listed->rows.offsets[event], end = listed->rows.offsets[event + 1];
  for (int32_t row = begin; row < end; row++) {
    const int32_t cell = listed->cell[row];

    const int32_t slot = event * n_cells + cell;
    if (is_present(signals->energy[slot]))
      rf_load_reject(load, &calo_readout_file, event, row - begin, "cell %s is listed twice",
                     cell_name(load->pool, &((const CellsState *)load->state)->numbers, cell));
    if (listed->gain && listed->gain[row] > N_GAINS)
      rf_load_reject(load, &calo_readout_file, event, row - begin,
                     "gain is %d; the gains are 0 to %d, and %d marks an absent cell",
                     listed->gain[row], N_GAINS - 1, N_GAINS);
    signals->energy[slot] = listed->energy[row];
  }
  for (int32_t row = begin; row < end && (listed->gain || listed->provenance); row++) {
    const int32_t slot = event * n_cells + listed->cell[row];
    if (listed->gain && listed->gain[row] == N_GAINS) {
      signals->energy[slot] = NAN;
      continue;
    }
    if (listed->gain) signals->gain[slot] = listed->gain[row];
    if (listed->provenance) signals->provenance[slot] = listed->provenance[row];
  }
}

typedef struct {
  int32_t row, slot;
} PulseSource;

// Lists the rows that have a time or a quality, without a branch on that, and counts them.
static int32_t find_pulses(const ReadoutTable *listed, int32_t n_cells, PulseSource *sources) {
  int32_t count = 0;
  for (int32_t event = 0; event < listed->rows.n_events; event++) {
    const int32_t end = listed->rows.offsets[event + 1];
    for (int32_t row = listed->rows.offsets[event]; row < end; row++) {
      sources[count] = (PulseSource){row, event * n_cells + listed->cell[row]};
      count += (listed->time && listed->time[row] != 0) | (listed->quality && listed->quality[row]);
    }
  }
  return count;
}

static void load_pulses(RfLoad *load, const ReadoutTable *listed, int32_t n_cells) {
  SignalTable *signals = &((Loaded *)load->loaded)->signals;
  PulseSource *sources = NEW(load->pool, PulseSource, listed->rows.count);
  const int32_t n_pulses = find_pulses(listed, n_cells, sources);
  for (int32_t i = 0; i < n_pulses; i++)
    signals->pulse_index[sources[i].slot >> 5].present |= 1u << (sources[i].slot & 31);
  for (int32_t word = 0, first = 0; first < n_pulses; word++) {
    signals->pulse_index[word].first = first;
    first += count_bits(signals->pulse_index[word].present);
  }
  rf_load_buffer(load, &signals->time, n_pulses, sizeof(float));
  rf_load_buffer(load, &signals->quality, n_pulses, sizeof(uint16_t));
  for (int32_t i = 0; i < n_pulses; i++) {
    const int32_t pulse = pulse_row(signals->pulse_index, sources[i].slot), row = sources[i].row;
    signals->time[pulse] = listed->time ? listed->time[row] : 0;
    signals->quality[pulse] = listed->quality ? listed->quality[row] : 0;
  }
}

static void load_filled(RfLoad *load, void *member, int64_t count, size_t size, int byte) {
  memset(rf_load_buffer(load, member, count, size), byte, (size_t)count * size);
}

static void load_signals(RfLoad *load, const ReadoutTable *listed, int32_t n_cells) {
  SignalTable *signals = &((Loaded *)load->loaded)->signals;
  const int32_t n_slots = load->n_events * n_cells, n_words = (n_slots + 31) / 32;
  signals->rows = (Rows){.count = n_slots, .n_events = load->n_events};
  load_filled(load, &signals->energy, n_slots, sizeof(float), 0xff); // a NaN
  load_filled(load, &signals->pulse_index, n_words, sizeof(PulseIndex), 0);
  if (listed->gain) load_filled(load, &signals->gain, n_slots, sizeof(uint8_t), 0);
  if (listed->provenance) load_filled(load, &signals->provenance, n_slots, sizeof(uint16_t), 0);
  for (int32_t event = 0; event < load->n_events; event++)
    place_cells(load, listed, event, n_cells);
  load_pulses(load, listed, n_cells);
}

// Noise alone puts 98% of the cells above a fiftieth of it.
static void inspect_energies(RfLoad *load, const ReadoutTable *listed) {
  const float *noise = ((const CellsState *)load->state)->noise;
  int32_t n_read = 0, n_faint = 0, n_quiet = 0;
  for (int32_t row = 0; row < listed->rows.count; row++) {
    const float sigma = noise[listed->cell[row]];
    if (listed->energy[row] == 0 || !(sigma > 0 && sigma < INFINITY)) continue;
    n_read++;
    n_faint += fabsf(listed->energy[row]) < 0.02f * sigma;
    n_quiet += sigma < 0.5f;
  }
  if (n_faint > n_read / 2)
    rf_load_warn(load, "most cells have far less energy than their noise; if the energies are in "
                       "GeV, give `energy` a `scale` of 1000 in the source's tables.cells.columns");
  if (n_quiet > n_read / 2)
    rf_load_warn(load, "most cells have a noise below 0.5 MeV; if it or the energies are in GeV, "
                       "give those columns a `scale` of 1000 in the source's `tables`");
}

static void load(RfLoad *load) {
  const int32_t n_cells = ((const CellsState *)load->state)->n_cells;
  Loaded *loaded = load->loaded;
  check_slot_count(load, n_cells);
  ReadoutTable listed;
  const CellNumbers *numbers = &((const CellsState *)load->state)->numbers;
  const char *columns = has_own_identifiers(numbers) ? "energy time quality gain provenance" : "*";
  rf_load_table_aside(load, &calo_readout_file, columns, AS(ReadoutTable, &listed));
  if (!listed.cell) listed.cell = NEW(load->pool, int32_t, listed.rows.count);
  load_cell_numbers(load, numbers, &calo_readout_file, "cell", listed.rows, listed.cell);
  const RfFloats no_time = ((const CellsParams *)load->params)->no_time;
  blank_marked_times(no_time, listed.time, listed.rows.count);
  load_signals(load, &listed, n_cells);
  if (load->inspecting) inspect_energies(load, &listed);
  const bool is_wanted = rf_load_wants(load, READOUT, "*");
  rf_load_table(load, &calo_readout_file, is_wanted ? columns : NULL,
                AS(ReadoutTable, &loaded->readout));
  if (is_wanted && !loaded->readout.cell)
    memcpy(rf_load_buffer(load, &loaded->readout.cell, listed.rows.count, sizeof *listed.cell),
           listed.cell, (size_t)listed.rows.count * sizeof *listed.cell);
  blank_marked_times(no_time, loaded->readout.time, loaded->readout.rows.count);
  load_showers(load, SHOWERS, &loaded->showers);
}

static void run(RfWork *work) {
  const CellsParams *chosen = work->params;
  const CellsState *state = work->state;
  const Loaded *loaded = work->loaded;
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
    .loaded_size = sizeof(Loaded),
    .load = load,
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
