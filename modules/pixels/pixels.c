// The source of fired pixels, for any detector.
#include "modules/simulation/tracker/pixels.h"
#include "modules/pixels/pixel_file.h"
#include "modules/tracking/hit_location.h"
#include "modules/tracking/layers.h"

#define BY_LAYER(field, meaning) \
  PARAM_ROW(PixelsParams, sensors.field, #field, "0", "cm", meaning "; 0 takes the modules' own"), \
      .type = PARAM_FLOAT, .keyed = true, .keyed_by = "layers", .max = 1e3

static const RfParam params[] = {
    LAYER_PARAMS(PixelsParams, hits.),
    {PARAM_IN(PixelsParams, hits, relative_to_beam, "false", "",
              "The files' truth already has the beam spot subtracted")},
    {PARAM(PixelsParams, skip_other_layers, "false", "",
           "Pixels of layers that are not in `layers` are counted and left out, and no error")},
    {PARAM(PixelsParams, charge_scale, "1", "",
           "Charges are multiplied by this and rounded to whole numbers"),
     .min = 1e-30, .max = 1e30},
    {BY_LAYER(thickness, "A sensor's thickness")},
    {BY_LAYER(pitch_x, "A pixel's size along x")},
    {BY_LAYER(pitch_y, "A pixel's size along y")},
    {BY_LAYER(half_x, "Half a sensor's size along x")},
    {BY_LAYER(half_y, "Half a sensor's size along y")},
    {BY_LAYER(shift_x, "Added to positions along x, for the charge's drift"), .min = -1e3},
    {BY_LAYER(shift_y, "Added to positions along y"), .min = -1e3},
    {PARAM(PixelsParams, big_pixels, "false", "",
           "As in CMS, pixels at the borders of chips are two pitches wide, but for the first and "
           "the last row")},
    {PARAM(PixelsParams, chip_rows, "80", "", "A chip's rows, for big_pixels"), .min = 2,
     .max = MAX_PIXELS_ON_AXIS},
    {PARAM(PixelsParams, chip_columns, "52", "", "A chip's columns, for big_pixels"), .min = 2,
     .max = MAX_PIXELS_ON_AXIS},
    {PARAM(PixelsParams, doubtful_thickness, "0.095", "cm", "Warn of mm if a sensor is thicker"),
     .max = 1e3},
    {0},
};

enum { PIXELS_OUT };
static const TruthPorts truth_ports = {1, 2};

static void configure(RfSetup *setup) { label_layers(setup, PIXELS_OUT, configure_layers(setup)); }

static bool pixels_have(RfSetup *setup, const char *columns) {
  return rf_setup_events_have(setup, &pixels_file, columns);
}

static void inspect_units(RfSetup *setup) {
  const float thickness = ((const PixelSourceState *)setup->state)->geometry.on_host[0].thickness;
  if (thickness > ((const PixelsParams *)setup->params)->doubtful_thickness)
    rf_setup_warn(setup,
                  "a sensor is %g cm thick; if the modules are in mm, give their lengths a `scale` "
                  "in the source's tables.modules.columns; if not, raise doubtful_thickness",
                  (double)thickness);
}

static void prepare(RfSetup *setup) {
  const PixelsParams *chosen = setup->params;
  HitsState *state = setup->state;
  PixelModuleFile file;
  rf_setup_table(setup, &pixel_modules_file, AS(PixelModuleFile, &file));
  publish_pixel_geometry(setup, &pixel_modules_file, &file, chips_of(chosen), chosen->sensors);
  inspect_units(setup);
  state->by_identifiers =
      uses_identifiers(setup, &pixels_file, pixels_have(setup, "volume_id"),
                       pixels_have(setup, "layer_id"), pixels_have(setup, "layer"));
  if (!pixels_have(setup, "particle")) rf_setup_omit(setup, PIXELS_OUT, "particle");
  omit_missing_truth(setup, truth_ports);
}

typedef struct {
  PixelFile file;        // only its rows and `particle`
  EnteredPixels entered; // the rest
  LoadedTruth truth;
} LoadedPixels;

static const char *fault_of_pixel(RfPool *pool, const EntryArgs *args, int32_t i) {
  const HitPlace place = place_of_hit(&args->location, i, -1);
  if (place.fault)
    return rf_text(pool, "%s%s", fault_of_place(pool, &args->location, i),
                   place.fault == HIT_IN_NO_LAYER ? ", or set skip_other_layers" : "");
  if (args->charge[i] < 0) return rf_text(pool, "the charge %g is negative", args->charge[i]);
  if (whole_charge(args->charge[i], args->charge_scale) < 0)
    return rf_text(pool, "the charge %g times charge_scale is above the limit of 2^31 - 1",
                   args->charge[i]);
  const GridSize size = args->sizes[place.sensor];
  return rf_text(pool, "row %d, column %d is outside module %s, which has %d rows and %d columns",
                 args->row[i], args->column[i], identifier_text(pool, args->location.module[i]),
                 size.n_rows, size.n_columns);
}

static void enter(RfLoad *load, EnteredPixels *pixels) {
  const PixelsParams *chosen = load->params;
  const PixelSourceState *state = load->state;
  PixelFile file;
  rf_load_table_aside(load, &pixels_file, "module layer volume_id layer_id row column charge",
                      AS(PixelFile, &file));
  const int32_t count = file.rows.count;
  rf_load_buffer(load, &pixels->sensor, count, sizeof *pixels->sensor);
  rf_load_buffer(load, &pixels->row, count, sizeof *pixels->row);
  rf_load_buffer(load, &pixels->column, count, sizeof *pixels->column);
  rf_load_buffer(load, &pixels->charge, count, sizeof *pixels->charge);
  const EntryArgs args = {.location = {file.rows, loaded_index(load), state->hits.by_identifiers,
                                       file.volume_id, file.layer_id, file.layer, file.module,
                                       .sensors = pixels->sensor, .first_bad = load->first_bad},
                          .sizes = LOAD_CONSTANT(load, state->sizes, state->geometry.n_modules),
                          .skip_other_layers = chosen->skip_other_layers,
                          .row = file.row,
                          .column = file.column,
                          .charge = file.charge,
                          .charge_scale = chosen->charge_scale,
                          .pixels = *pixels};
  enter_pixels(load->on, load->n_events, &args);
  const int32_t bad = rf_load_bad_row(load);
  if (bad < 0) return;
  const int32_t event = event_of(file.rows, bad);
  rf_load_reject(load, &pixels_file, event, bad - file.rows.offsets[event], "%s",
                 fault_of_pixel(load->pool, &args, bad));
}

// Fractions of an electron are no charges, and would all be rounded away.
static void inspect_charges(RfLoad *load, const EnteredPixels *pixels, int32_t count) {
  int32_t n_entered = 0, n_small = 0;
  for (int32_t i = 0; i < count; i++) {
    n_entered += pixels->charge[i] >= 0;
    n_small += pixels->charge[i] == 0;
  }
  if (n_small > n_entered / 10)
    rf_load_warn(load,
                 "many pixels' charges are rounded to 0, so that they are masked; if they are "
                 "not in electrons, set charge_scale");
}

static void load_pixels(RfLoad *load) {
  LoadedPixels *loaded = load->loaded;
  RfLoad *near = rf_load_where(load, &pixels_file);
  rf_load_table(near, &pixels_file, rf_load_wants(load, PIXELS_OUT, "particle") ? "particle" : NULL,
                AS(PixelFile, &loaded->file));
  enter(near, &loaded->entered);
  load_truth(load, truth_ports, &loaded->truth);
  if (load->inspecting) inspect_charges(load, &loaded->entered, loaded->file.rows.count);
}

static void run(RfWork *work) {
  const PixelsParams *chosen = work->params;
  const PixelSourceState *state = work->state;
  const LoadedPixels *loaded = work->loaded;
  EnteredPixels pixels = loaded->entered;
  pixels.rows = loaded->file.rows;
  pixels.particle = loaded->file.particle;
  rf_work_output(work, PIXELS_OUT, AS(EnteredPixels, &pixels));
  if (pixels.layer || pixels.module || chosen->skip_other_layers)
    name_modules(work->on, pixels.rows.count,
                 &(NamingArgs){pixels.rows, state->geometry, pixels.sensor, pixels.layer,
                               pixels.module, work->counters});
  output_truth(work, truth_ports, loaded->truth);
}

static const RfSource source = {
    .tables =
        (const RfFileTable *const[]){&pixels_file, &pixel_modules_file, &particles_file,
                                     &true_vertices_file, &field_file, &acts_field_file, NULL},
    .loaded_size = sizeof(LoadedPixels),
    .load = load_pixels,
    .simulator = &fired_pixel_simulator,
    .gpu_batch = 64,
    .cpu_batch = 1,
};

const RfModule pixels_module = {
    .name = "pixels",
    .summary = "Reads or simulates the fired pixels of any detector",
    .outputs = (const RfOutput[]){{&pixels_type, VIEW_OF(EnteredPixels),
                                   .on_demand = "layer module particle"},
                                  PARTICLES_PORT,
                                  TRUE_VERTICES_PORT,
                                  {0}},
    .params = params,
    .params_size = sizeof(PixelsParams),
    .state_size = sizeof(PixelSourceState),
    .counters = "skipped",
    .source = &source,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
