// The source of CMS's raw pixel data, as pixeltrack-standalone's folder has it.
#include "modules/pixels/conditions.h"
#include "modules/pixels/geometry.h"
#include "modules/simulation/tracker/pixels.h"
#include "modules/tracking/layers.h"

typedef struct {
  HitsParams hits;
  bool read_beam_spot;
  float edge_sigma_x, edge_sigma_y;
} RawParams;

static const RfParam params[] = {
    LAYER_PARAMS(RawParams, hits.),
    {PARAM(RawParams, read_beam_spot, "true", "", "Take beamspot.bin in place of beam_spot")},
    {PARAM(RawParams, edge_sigma_x, "0.005", "cm", "Error of a hit at a sensor's edge"),
     .min = 1e-6, .max = 100},
    {PARAM(RawParams, edge_sigma_y, "0.0085", "cm", "Error of a hit at a sensor's edge"),
     .min = 1e-6, .max = 100},
    {0},
};

enum { BUFFERS_OUT, WORDS_OUT };

static void configure(RfSetup *setup) { configure_layers(setup); }

static void take_beam_spot(RfSetup *setup) {
  HitsState *state = setup->state;
  const Vector given = state->beam_spot, read = read_beam_spot(setup)->position;
  if (given.x != read.x || given.y != read.y || given.z != read.z)
    rf_setup_warn(
        setup,
        "the beam spot is [%g, %g, %g] from beamspot.bin, and not beam_spot; to use that, "
        "set read_beam_spot to false",
        (double)read.x, (double)read.y, (double)read.z);
  state->beam_spot = read;
}

static void find_layers(RfSetup *setup, const SensorsFile *file, int32_t *layers) {
  const uint32_t *starts = tail_of(file)->layer_starts;
  bool rising = starts[0] == 0 && starts[CMS_LAYERS] == file->count;
  for (int layer = 0; layer < CMS_LAYERS; layer++) rising &= starts[layer] <= starts[layer + 1];
  if (!rising)
    rf_setup_reject_row(setup, &sensors_file, -1,
                        "the layers' first modules do not rise from 0 to its %u modules",
                        file->count);
  for (int32_t layer = 0; layer < CMS_LAYERS; layer++)
    for (uint32_t module = starts[layer]; module < starts[layer + 1]; module++)
      layers[module] = layer;
}

static void copy_record(const RawParams *chosen, const SensorsFile *file, int32_t row,
                        const PixelModuleFile *table) {
  const SensorRecord *record = &file->records[row];
  const Vector centre = record->frame.centre, x = record->frame.axis_x, y = record->frame.axis_y;
  table->module[row] = row;
  table->x[row] = centre.x, table->y[row] = centre.y, table->z[row] = centre.z;
  table->r_xx[row] = x.x, table->r_xy[row] = x.y, table->r_xz[row] = x.z;
  table->r_yx[row] = y.x, table->r_yy[row] = y.y, table->r_yz[row] = y.z;
  table->thickness[row] = record->is_barrel ? file->barrel_thickness : file->disk_thickness;
  table->origin_z[row] = record->origin.z;
#define COPY_AXIS(axis, pitches) \
  table->pitch_##axis[row] = file->pitch_##axis; \
  table->half_##axis[row] = 0.5f * (pitches)*file->pitch_##axis; \
  table->shift_##axis[row] = record->shift_##axis; \
  table->width_##axis[row] = record->width_##axis; \
  table->origin_##axis[row] = record->origin.axis; \
  table->sigma_##axis##_multi[row] = record->sigma_##axis[0]; \
  table->sigma_##axis##_single[row] = record->sigma_##axis[1]; \
  table->sigma_##axis##_big[row] = record->sigma_##axis[2]; \
  table->sigma_##axis##_edge[row] = chosen->edge_sigma_##axis
  COPY_AXIS(x, MODULE_ROWS + 2);
  COPY_AXIS(y, MODULE_COLUMNS + 2 * HALF_CHIPS);
}

static void prepare(RfSetup *setup) {
  const RawParams *chosen = setup->params;
  if (chosen->read_beam_spot) take_beam_spot(setup);
  const SensorsFile *file = read_sensors(setup);
  if (file->count > GAIN_MODULES)
    rf_setup_reject_row(setup, &sensors_file, -1, "it has %u modules, and the format allows %d",
                        file->count, GAIN_MODULES);
  PixelModuleFile table;
  rf_allocate_view(setup->pool, pixel_modules_file.type, "*", (int32_t)file->count,
                   AS(PixelModuleFile, &table));
  table.volume_id = table.layer_id = NULL;
  find_layers(setup, file, table.layer);
  for (int32_t row = 0; row < table.rows.count; row++) copy_record(chosen, file, row, &table);
  publish_pixel_geometry(setup, &sensors_file, &table, (ChipSize){CHIP_ROWS, CHIP_COLUMNS},
                         (LayerSensors){0});
}

typedef struct {
  Buffers buffers;
  Words words;
} LoadedRaw;

// Returns an event's number of buffers, and lists them from `first` on if there is a table. Those
// of a file were checked when it was opened, but not those from memory.
static int32_t find_buffers(RfLoad *load, const LoadedRaw *raw, int32_t event, int32_t first) {
  const int32_t begin = raw->words.rows.offsets[event];
  const int32_t size = raw->words.rows.offsets[event + 1] - begin;
  if (size == 0) return 0;
  const uint32_t *words = raw->words.word + begin;
  int32_t at = 1;
  for (uint32_t i = 0; i < words[0]; i++) {
    if (size - at < 2)
      rf_load_reject(load, &raw_file, event, size - 1, "the event ends after %u of its %u buffers",
                     i, words[0]);
    const uint32_t fed = words[at], length = words[at + 1];
    at += 2;
    if (length % 8 || length / 4 > (uint32_t)(size - at))
      rf_load_reject(load, &raw_file, event, at - 1, "a buffer's length of %u bytes %s", length,
                     length % 8 ? "is not a multiple of 8" : "goes past the event's end");
    if (raw->buffers.fed) {
      raw->buffers.fed[first + i] = fed;
      raw->buffers.length[first + i] = length;
      raw->buffers.first_word[first + i] = begin + at;
    }
    at += (int32_t)(length / 4);
  }
  if (at < size)
    rf_load_reject(load, &raw_file, event, at, "the event goes on after its %u buffers", words[0]);
  return (int32_t)words[0];
}

static void load_raw(RfLoad *load) {
  LoadedRaw *raw = load->loaded;
  Buffers *buffers = &raw->buffers;
  rf_load_table(load, &raw_file, "word", AS(Words, &raw->words));
  int32_t *offsets =
      rf_load_buffer(load, &buffers->rows.offsets, load->n_events + 1, sizeof *offsets);
  for (int32_t event = 0; event < load->n_events; event++)
    offsets[event] = find_buffers(load, raw, event, 0);
  const int32_t count = rf_load_total(load, offsets, load->n_events);
  buffers->rows = (Rows){count, load->n_events, offsets};
  rf_load_buffer(load, &buffers->fed, count, sizeof *buffers->fed);
  rf_load_buffer(load, &buffers->length, count, sizeof *buffers->length);
  rf_load_buffer(load, &buffers->first_word, count, sizeof *buffers->first_word);
  for (int32_t event = 0; event < load->n_events; event++)
    find_buffers(load, raw, event, offsets[event]);
}

static void run(RfWork *work) {
  LoadedRaw raw = *(const LoadedRaw *)work->loaded;
  rf_work_output(work, BUFFERS_OUT, AS(Buffers, &raw.buffers));
  rf_work_output(work, WORDS_OUT, AS(Words, &raw.words));
}

static const RfSource source = {
    .tables = (const RfFileTable *const[]){&raw_file, &sensors_file, &beam_spot_file, &feds_file,
                                           &cabling_file, &gains_file, &field_file,
                                           &acts_field_file, NULL},
    .loaded_size = sizeof(LoadedRaw),
    .load = load_raw,
    .simulator = &raw_simulator,
    .gpu_batch = 64,
    .cpu_batch = 1,
};

const RfModule raw_module = {
    .name = "raw",
    .summary = "Reads or simulates the read-out buffers of CMS's pixel detector",
    .outputs =
        (const RfOutput[]){{&buffers_type, VIEW_OF(Buffers)}, {&words_type, VIEW_OF(Words)}, {0}},
    .params = params,
    .params_size = sizeof(RawParams),
    .state_size = sizeof(PixelSourceState),
    .source = &source,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
