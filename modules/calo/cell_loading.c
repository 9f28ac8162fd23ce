#include "modules/calo/cell_loading.h"

#include "modules/cells/no_time.h"

static RfFloats time_marks(const RfLoad *load) {
  return ((const CellsParams *)load->params)->no_time;
}

// If the table `travels`, it is a member of `loaded`.
static void read_listed(RfLoad *load, bool travels, ReadoutTable *listed) {
  const CellsState *state = load->state;
  const char *columns =
      has_own_identifiers(&state->numbers) ? "energy time quality gain provenance" : "*";
  (travels ? rf_load_table : rf_load_table_aside)(load, &calo_readout_file, columns,
                                                  AS(ReadoutTable, listed));
  const Rows rows = listed->rows;
  if (!listed->cell && travels) rf_load_buffer(load, &listed->cell, rows.count, sizeof(int32_t));
  if (!listed->cell) listed->cell = LOAD_SCRATCH(load, int32_t, rows.count);
  if (state->is_dense)
    load_dense_numbers(load, &state->numbers, &calo_readout_file, rows, listed->cell);
  else
    load_cell_numbers(load, &state->numbers, &calo_readout_file, "cell", rows, listed->cell);
  blank_marked_times(load, time_marks(load), listed->time, rows.count);
}

static bool lists_cells_in_order(RfLoad *load, Rows rows) {
  const CellsState *state = load->state;
  const CellNumbers *numbers = &state->numbers;
  if (!state->is_dense && has_own_identifiers(numbers))
    return !memcmp(rf_load_identifiers(load, &calo_readout_file, "cell", rows),
                   numbers->identifiers.values, (size_t)rows.count * sizeof(int64_t));
  const int32_t *cells = state->is_dense ? numbers->cells_by_row
                                         : rf_load_borrow(load, &calo_readout_file, "cell", rows);
  int32_t differences = 0;
  for (int32_t row = 0; row < (cells ? rows.count : 0); row++) differences |= cells[row] ^ row;
  return !differences;
}

// An event on the host that has every cell in order, and no flags, is by slot already. Its marked
// times are left for later, when only the pulses need be searched, unless 0 is a mark.
static bool read_if_by_slot(RfLoad *load, SignalArgs *args) {
  const CellsState *state = load->state;
  ReadoutTable *listed = &args->listed;
  if (load->on->target == TARGET_CUDA || state->has_gains || state->has_provenances) return false;
  for (int i = 0; i < time_marks(load).count; i++)
    if (time_marks(load).items[i] == 0) return false;
  rf_load_table_aside(load, &calo_readout_file, NULL, AS(ReadoutTable, listed));
  if (listed->rows.count != args->n_cells) return false;
  // Its scratch is free again for the times, and still in the cache.
  const bool in_order = lists_cells_in_order(load, listed->rows);
  rf_pool_clear(load->pool);
  if (!in_order) return false;
  rf_load_column(load, &calo_readout_file, "energy", args->signals.energy + args->first_slot);
  // Only place_cells() writes these two.
  args->times = (float *)rf_load_borrow(load, &calo_readout_file, "time", listed->rows);
  args->qualities = (uint16_t *)rf_load_borrow(load, &calo_readout_file, "quality", listed->rows);
  return true;
}

static void *zeroed_like(RfLoad *load, const void *column, size_t count, size_t size) {
  return column ? rf_load_fill(load, rf_load_scratch(load, (int64_t)count, size), 0, count * size)
                : NULL;
}

static void scatter_cells(RfLoad *load, SignalArgs *args) {
  read_listed(load, false, &args->listed);
  const ReadoutTable *listed = &args->listed;
  const SignalTable *signals = &args->signals;
  const size_t count = (size_t)(args->end_slot - args->first_slot);
  rf_load_fill(load, signals->energy + args->first_slot, ABSENT_BYTE, count * sizeof(float));
  if (listed->gain) rf_load_fill(load, signals->gain + args->first_slot, 0, count);
  if (listed->provenance)
    rf_load_fill(load, signals->provenance + args->first_slot, 0, count * sizeof(uint16_t));
  args->times = zeroed_like(load, listed->time, count, sizeof *args->times);
  args->qualities = zeroed_like(load, listed->quality, count, sizeof *args->qualities);
  place_cells(load->on, listed->rows.count, args);

  const int32_t row = rf_load_bad_row(load);
  if (row < 0) return;
  if (listed->gain && listed->gain[row] > N_GAINS)
    rf_load_reject(load, &calo_readout_file, 0, row,
                   "gain is %d; the gains are 0 to %d, and %d marks an absent cell",
                   listed->gain[row], N_GAINS - 1, N_GAINS);
  rf_load_reject(
      load, &calo_readout_file, 0, row, "cell %s is listed twice",
      cell_name(load->pool, &((const CellsState *)load->state)->numbers, listed->cell[row]));
}

typedef struct {
  int32_t count;
  float *times;
  uint16_t *qualities;
} Pulses;

static void make_room_for_pulses(RfLoad *load, int32_t count) {
  SignalTable *signals = &((LoadedCells *)load->loaded)->signals;
  rf_load_buffer(load, &signals->time, count, sizeof *signals->time);
  rf_load_buffer(load, &signals->quality, count, sizeof *signals->quality);
}

// The batch's number of pulses is known only with its last part, so until then they wait aside.
static Pulses pack_pulses(RfLoad *load, RfLoad *part, SignalArgs *args) {
  const int32_t n_words = (args->end_slot + 31) / 32 - args->first_slot / 32;
  args->pulse_bits = LOAD_SCRATCH(part, uint32_t, n_words);
  args->pulse_starts = LOAD_SCRATCH(part, int32_t, n_words + 1);
  find_pulses(part->on, n_words, args);
  const int32_t count = rf_load_total(part, args->pulse_starts, n_words);
  if (part->n_events == load->n_events) {
    make_room_for_pulses(load, count);
    args->signals = ((LoadedCells *)load->loaded)->signals;
  } else {
    args->signals.time = LOAD_SCRATCH(load, float, count);
    args->signals.quality = LOAD_SCRATCH(load, uint16_t, count);
  }
  list_pulses(part->on, n_words, args);
  return (Pulses){count, args->signals.time, args->signals.quality};
}

static void join_pulses(RfLoad *load, const Pulses *parts, int32_t count) {
  const SignalTable *signals = &((LoadedCells *)load->loaded)->signals;
  make_room_for_pulses(load, count);
  for (int32_t first = 0; first < count; first += parts++->count) {
    memcpy(signals->time + first, parts->times, (size_t)parts->count * sizeof(float));
    memcpy(signals->quality + first, parts->qualities, (size_t)parts->count * sizeof(uint16_t));
  }
}

static void make_room_for_slots(RfLoad *load, int32_t n_slots) {
  const CellsState *state = load->state;
  SignalTable *signals = &((LoadedCells *)load->loaded)->signals;
  signals->rows = (Rows){.count = n_slots, .n_events = load->n_events};
  rf_load_buffer(load, &signals->energy, n_slots, sizeof *signals->energy);
  rf_load_buffer(load, &signals->pulse_index, (n_slots + 31) / 32, sizeof(PulseIndex));
  if (state->has_gains) rf_load_buffer(load, &signals->gain, n_slots, sizeof *signals->gain);
  if (state->has_provenances)
    rf_load_buffer(load, &signals->provenance, n_slots, sizeof *signals->provenance);
}

static void load_signals(RfLoad *load) {
  const SignalTable *signals = &((LoadedCells *)load->loaded)->signals;
  const int32_t n_cells = ((const CellsState *)load->state)->n_cells;
  Pulses *pulses = NEW(load->pool, Pulses, load->n_events);
  make_room_for_slots(load, load->n_events * n_cells);
  SignalArgs args = {.n_cells = n_cells, .first_bad = load->first_bad};
  for (int32_t event = 0; event < load->n_events; event = args.end_slot / n_cells) {
    RfLoad *part = rf_load_part(load, event);
    args.signals = *signals;
    args.first_slot = args.end_slot;
    args.end_slot += part->n_events * n_cells;
    const bool by_slot = read_if_by_slot(part, &args);
    if (!by_slot) scatter_cells(part, &args);
    pulses[event] = pack_pulses(load, part, &args);
    if (by_slot)
      blank_marked_times(part, time_marks(load), pulses[event].times, pulses[event].count);
    args.earlier_pulses += pulses[event].count;
  }
  if (!signals->time) join_pulses(load, pulses, args.earlier_pulses);
}

// Noise alone puts 98% of the cells above a fiftieth of it.
static void inspect_energies(RfLoad *load) {
  ReadoutTable listed;
  read_listed(load, false, &listed);
  const float *noise = ((const CellsState *)load->state)->noise;
  const float faint_significance = 0.02f, quiet_noise = 0.5f; // MeV
  int32_t n_read = 0, n_faint = 0, n_quiet = 0;
  for (int32_t row = 0; row < listed.rows.count; row++) {
    const float sigma = noise[listed.cell[row]];
    if (listed.energy[row] == 0 || !(sigma > 0 && sigma < INFINITY)) continue;
    n_read++;
    n_faint += fabsf(listed.energy[row]) < faint_significance * sigma;
    n_quiet += sigma < quiet_noise;
  }
  if (n_faint > n_read / 2)
    rf_load_warn(load, "most cells have far less energy than their noise; if the energies are in "
                       "GeV, give `energy` a `scale` of 1000 in the source's tables.cells.columns");
  if (n_quiet > n_read / 2)
    rf_load_warn(load, "most cells have a noise below 0.5 MeV; if it or the energies are in GeV, "
                       "give those columns a `scale` of 1000 in the source's `tables`");
}

void load_cells(RfLoad *load) {
  LoadedCells *loaded = load->loaded;
  check_slot_count(load, ((const CellsState *)load->state)->n_cells);
  RfLoad *near = rf_load_where(load, &calo_readout_file);
  load_signals(near);
  if (rf_load_wants(load, READOUT, "*"))
    read_listed(near, true, &loaded->readout);
  else
    rf_load_table(load, &calo_readout_file, NULL, AS(ReadoutTable, &loaded->readout));
  if (load->inspecting) inspect_energies(load);
  load_showers(load, SHOWERS, &loaded->showers);
}
