// Writes fired pixels as CMS's read-out buffers, with conditions to match. The modules are cabled
// in their order, and all pixels have one gain.
#include "modules/pixels/conditions.h"
#include "modules/simulation/tracker/pixels.h"

enum { FED_MODULES = FED_LINKS * LINK_CHIPS / MODULE_CHIPS };
enum { GAIN_CODE = 3, PEDESTAL_CODE = 20 }; // the steps are 1

// Zeroed bytes for a file of conditions.
static void *put_file(RfSimulation *simulation, const RfFileTable *table, size_t size) {
  Bytes bytes;
  rf_allocate_view(simulation->pool, table->type, "*", (int32_t)size, AS(Bytes, &bytes));
  rf_simulation_put(simulation, table, AS(Bytes, &bytes));
  return bytes.byte;
}

static int32_t count_feds(const PixelDetector *state) {
  return (state->detector.n_sensors + FED_MODULES - 1) / FED_MODULES;
}

static bool in_barrel(const RfSimulation *simulation, int32_t layer) {
  const HitsParams *source = simulation->source_params;
  return ((const Layer *)source->layers.items)[layer].shape == SHAPE_BARREL;
}

static uint32_t raw_id_of(const RfSimulation *simulation, int32_t layer) {
  if (!in_barrel(simulation, layer)) return RAW_ID_DISK << 25;
  return RAW_ID_BARREL << 25 | (uint32_t)(layer + 1) << 20 | FIRST_AT_POSITIVE_Z << 2;
}

static void put_cabling(RfSimulation *simulation) {
  const PixelDetector *state = simulation->state;
  const int32_t n_feds = count_feds(state);
  FedsFile *feds = put_file(simulation, &feds_file, sizeof *feds + n_feds * sizeof *feds->feds);
  for (; feds->count < (uint32_t)n_feds; feds->count++)
    feds->feds[feds->count] = FIRST_FED + feds->count;
  CablingFile *cabling = put_file(simulation, &cabling_file, sizeof *cabling);
  cabling->n_used = (uint32_t)state->detector.n_sensors * MODULE_CHIPS;
  cabling->n_skips = CABLING_ENTRIES;
  for (uint32_t chip = 0, entry = 1; chip < cabling->n_used; chip++, entry++) {
    cabling->fed[entry] = FIRST_FED + chip / (FED_LINKS * LINK_CHIPS);
    cabling->link[entry] = 1 + chip / LINK_CHIPS % FED_LINKS;
    cabling->place[entry] = 1 + chip % LINK_CHIPS;
    cabling->module[entry] = chip / MODULE_CHIPS;
    cabling->chip[entry] = chip % MODULE_CHIPS;
    cabling->raw_id[entry] = raw_id_of(simulation, state->modules.layer[chip / MODULE_CHIPS]);
  }
}

static void put_gains(RfSimulation *simulation) {
  enum { N_BYTES = 2 * MODULE_COLUMNS * MODULE_ROWS / CHIP_ROWS };
  GainsFile *file = put_file(simulation, &gains_file, sizeof *file + N_BYTES);
  for (int module = 0; module < GAIN_MODULES; module++) {
    file->ranges[module].end = N_BYTES;
    file->ranges[module].n_columns = MODULE_COLUMNS;
  }
  file->coding = (GainCoding){0, 253, 0, 253, 1, 1, CHIP_ROWS, 253, .dead = 255, .noisy = 254};
  file->n_bytes = N_BYTES;
  for (int i = 0; i < N_BYTES; i++) file->codes[i] = i % 2 ? PEDESTAL_CODE : GAIN_CODE;
}

static SensorRecord record_of(const RfSimulation *simulation, int32_t row) {
  const PixelModuleFile *table = &((const PixelDetector *)simulation->state)->modules;
  const ModuleFrame frame = {{table->x[row], table->y[row], table->z[row]},
                             {table->r_xx[row], table->r_xy[row], table->r_xz[row]},
                             {table->r_yx[row], table->r_yy[row], table->r_yz[row]}};
  const float sigma_x = binary_sigma(table->pitch_x[row]);
  const float sigma_y = binary_sigma(table->pitch_y[row]);
  return (SensorRecord){.is_barrel = in_barrel(simulation, table->layer[row]),
                        .raw_id = raw_id_of(simulation, table->layer[row]),
                        .origin = origin_in(&frame),
                        .sigma_x = {sigma_x, sigma_x, sigma_x},
                        .sigma_y = {sigma_y, sigma_y, sigma_y},
                        .frame = frame,
                        .normal = normal_of(&frame)};
}

static void put_sensors(RfSimulation *simulation) {
  const PixelModuleFile *table = &((const PixelDetector *)simulation->state)->modules;
  const uint32_t count = (uint32_t)table->rows.count;
  SensorsFile *file = put_file(simulation, &sensors_file,
                               sizeof *file + count * sizeof(SensorRecord) + sizeof(SensorsTail));
  *file =
      (SensorsFile){*table->thickness, *table->thickness, *table->pitch_x, *table->pitch_y, count};
  uint32_t *starts = ((SensorsTail *)tail_of(file))->layer_starts;
  for (int32_t row = 0; row < table->rows.count; row++) {
    file->records[row] = record_of(simulation, row);
    for (int32_t later = table->layer[row] + 1; later <= CMS_LAYERS; later++) starts[later]++;
  }
}

static void make_geometry(RfSimulation *simulation) {
  const PixelDetector *state = simulation->state;
  build_pixel_detector(simulation, (ChipSize){CHIP_ROWS, CHIP_COLUMNS}, (LayerSensors){0});
  bool fits = state->detector.n_sensors <= GAIN_MODULES;
  for (int32_t i = 0; i < state->detector.n_sensors; i++)
    fits &= state->grids[i].x.count == MODULE_ROWS && state->grids[i].y.count == MODULE_COLUMNS &&
            state->modules.layer[i] < CMS_LAYERS;
  if (!fits)
    rf_fail(RF_USAGE,
            "simulation: CMS's raw format has at most %d layers and %d modules, each of %d by %d "
            "pixels; simulate another detector with the source `pixels`",
            CMS_LAYERS, GAIN_MODULES, MODULE_ROWS, MODULE_COLUMNS);
  put_cabling(simulation);
  put_gains(simulation);
  put_sensors(simulation);
  const float *spot = ((const HitsParams *)simulation->source_params)->beam_spot.items;
  BeamSpotFile *beam = put_file(simulation, &beam_spot_file, sizeof *beam);
  beam->position = (Vector){spot[0], spot[1], spot[2]};
}

// Counts saturate at 255, as the chips' do.
static uint32_t adc_of(const SimulatorParams *params, int32_t layer, double charge) {
  const double vcal =
      (charge - (double)params->vcal_offset[layer]) / (double)params->vcal_gain[layer];
  return (uint32_t)fmin(fmax(round(vcal / GAIN_CODE + PEDESTAL_CODE), 0), UINT8_MAX);
}

// The reverse of decode_word().
static uint32_t word_of(const RfSimulation *simulation, const FiredPixel *pixel) {
  const int32_t layer = ((const PixelDetector *)simulation->state)->modules.layer[pixel->sensor];
  const bool high = pixel->row >= CHIP_ROWS, is_barrel = in_barrel(simulation, layer);
  const uint32_t along = (uint32_t)(high ? pixel->column : 2 * MODULE_COLUMNS - 1 - pixel->column);
  const uint32_t row = (uint32_t)(high ? MODULE_ROWS - 1 - pixel->row : pixel->row);
  const uint32_t column = along % CHIP_COLUMNS;
  const uint32_t chip = (uint32_t)(pixel->sensor % FED_MODULES) * MODULE_CHIPS +
                        (along / CHIP_COLUMNS + (is_barrel ? 0 : HALF_CHIPS)) % MODULE_CHIPS;
  const uint32_t address = is_barrel && layer == 0
                               ? column << 15 | row << 8
                               : column / 2 << 16 | (CHIP_ROWS - row) << 9 | column % 2 << 8;
  return (1 + chip / LINK_CHIPS) << 26 | (1 + chip % LINK_CHIPS) << 21 | address |
         adc_of(simulation->params, layer, pixel->charge);
}

static void make_event(RfSimulation *simulation, uint64_t seed, int64_t number) {
  enum { MOST_AROUND_PIXELS = 7 }; // the FED, the length, a header, padding and a trailer
  const SimulatedEvent event = simulate_crossings(simulation, seed, number);
  int32_t count;
  const FiredPixel *pixels = fire_pixels(simulation, &event, &count);
  const int32_t n_feds = count_feds(simulation->state);
  Words table;
  rf_allocate_view(simulation->pool, raw_file.type, "*", 1 + count + MOST_AROUND_PIXELS * n_feds,
                   AS(Words, &table));
  uint32_t *at = table.word;
  *at++ = (uint32_t)n_feds;
  for (int32_t fed = 0, i = 0; fed < n_feds; fed++) {
    uint32_t *buffer = at + 2;
    at = buffer + 2;
    while (i < count && pixels[i].sensor / FED_MODULES == fed)
      *at++ = word_of(simulation, &pixels[i++]);
    at += (at - buffer) % 2 + 2;
    const uint32_t length = (uint32_t)(at - buffer) / 2;
    buffer[-2] = (uint32_t)(FIRST_FED + fed);
    buffer[-1] = 8 * length;
    buffer[0] = buffer[-2] << 8;
    buffer[1] = (uint32_t)HEADER_MARKER << 28;
    at[-1] = (uint32_t)TRAILER_MARKER << 28 | length;
  }
  table.rows.count = (int32_t)(at - table.word);
  rf_simulation_put(simulation, &raw_file, AS(Words, &table));
}

const RfSimulator raw_simulator = {pixel_simulator_params + RAW_PARAMS, sizeof(SimulatorParams),
                                   sizeof(PixelDetector), make_geometry, make_event};
