// The whole tracker as following sees it: surfaces, material, the field, and the hits in a grid.
#include "kernels/following/grid.h"
#include "kernels/following/route.h"
#include "modules/following/field.h"
#include "modules/tracking/hit_geometry.h"
#include "modules/tracking/starts.h"

typedef struct {
  RfFloats r, z;
  float material;
  bool passive;
} SurfaceRecord;

typedef struct {
  RfRecords surfaces;
  const float *energy_loss;
  float material_scale, edge_margin;
  MaterialModel model;
  FieldParams field;
  int32_t azimuth_bins, length_bins;
} TrackerParams;

static const RfParam surface_fields[] = {
    {PARAM(SurfaceRecord, r, NULL, "cm", "Its least and greatest radius, or one for both"),
     .max = 1e4},
    {PARAM(SurfaceRecord, z, NULL, "cm", "Likewise in z"), .min = -1e4, .max = 1e4},
    {PARAM(SurfaceRecord, material, "0", "", "Radiation lengths, for a track at right angles"),
     .max = 10},
    {PARAM(SurfaceRecord, passive, "false", "",
           "It is no layer. It is a barrel if it is longer in z than in r, and else a disk")},
    {0},
};

#define MODEL(...) PARAM_IN(TrackerParams, model, __VA_ARGS__)
#define FIELD(...) PARAM_IN(TrackerParams, field, __VA_ARGS__)

static const RfParam params[] = {
    {RECORDS_PARAM(TrackerParams, surfaces, surface_fields, NULL,
                   "Where each layer is, by its name, and any material without hits")},
    {KEYED_PARAM(TrackerParams, "surfaces", energy_loss, "0.036", "GeV",
                 "What a fast particle loses in a radiation length; the default is silicon's"),
     .max = 10},
    {PARAM(TrackerParams, material_scale, "1", "", "Multiplies every surface's material"),
     .max = 100},
    {MODEL(particle_mass, "0.13957", "GeV", "For scattering and energy loss"), .max = 1000},
    {MODEL(min_incidence, "0.1", "",
           "Limits a grazing track's material: its momentum along a surface's normal counts as at "
           "least this share of its pt"),
     .min = 1e-3, .max = 1},
    {MODEL(max_loss_share, "0.3", "",
           "The largest share of its momentum that a track loses in one surface"),
     .max = 0.9},
    {PARAM(TrackerParams, edge_margin, "1", "cm",
           "A layer is searched this far beyond its edge, and makes no hole this far inside"),
     .max = 100},
    {FIELD(b_field, NULL, "GeV/cm",
           "0.00299792458 times the field in tesla: everywhere, or at a coil's centre. A table "
           "`field` replaces it"),
     .min = -1, .max = 1},
    {FIELD(field_centre, "[0, 0, 0]", "cm", "The origin of the table `field`"), .min = -1e4,
     .max = 1e4},
    {FIELD(coil_length, "0", "cm", "Without that table, the field is a coil's; 0 for uniform"),
     .max = 1e5},
    {FIELD(coil_radius, "0", "cm", "That coil's radius"), .max = 1e5},
    {FIELD(coil_centre, "[0, 0, 0]", "cm", "Its centre"), .min = -1e4, .max = 1e4},
    {FIELD(field_short_step, "2", "cm", "A shorter step takes the field at its start all the way"),
     .max = 1e4},
    {PARAM(TrackerParams, azimuth_bins, "128", "",
           "Bins of each layer. They change only the speed"),
     .min = 1, .max = 1024},
    {PARAM(TrackerParams, length_bins, "16", "", "The same in z or r"), .min = 1, .max = 256},
    {0},
};

typedef struct {
  Tracker tracker; // in configure() its lists are the host's
  const ModuleFrame *frames;
} TrackerState;

typedef struct {
  float low, high;
} Span;

static Span span_of(RfSetup *setup, const char *surface, const char *key, RfFloats list) {
  if (list.count < 1 || list.count > 2 || list.items[0] > list.items[list.count - 1])
    rf_setup_reject(setup, rf_text(setup->pool, "surfaces.%s.%s", surface, key),
                    "expected [least, greatest], or one value");
  return (Span){list.items[0], list.items[list.count - 1]};
}

static int32_t layer_of_surface(RfSetup *setup, const char *name, bool passive) {
  const TrackerLayers *layers = NEED_CONSTANT(setup, TrackerLayers);
  const RfNames names = {layers->count, layers->names};
  const int32_t layer = rf_find_name(names, name);
  const char *param = rf_text(setup->pool, "surfaces.%s", name);
  if (layer < 0 && !passive)
    rf_setup_reject(setup, param, "it is not `passive`, and no layer has this name; %s",
                    rf_suggest(setup->pool, name, names));
  if (layer >= 0 && passive) rf_setup_reject(setup, param, "a layer cannot be passive");
  return layer;
}

// Widens the tracker's extent to it.
static Surface read_surface(RfSetup *setup, int32_t number, Tracker *tracker) {
  const TrackerParams *chosen = setup->params;
  const SurfaceRecord *record = (const SurfaceRecord *)chosen->surfaces.items + number;
  const char *name = chosen->surfaces.names[number];
  const Span r = span_of(setup, name, "r", record->r), z = span_of(setup, name, "z", record->z);
  const int32_t layer = layer_of_surface(setup, name, record->passive);
  const bool barrel = layer < 0
                          ? z.high - z.low > r.high - r.low
                          : NEED_CONSTANT(setup, TrackerLayers)->items[layer].shape == SHAPE_BARREL;
  const Span across = barrel ? r : z, along = barrel ? z : r;
  if (along.high - along.low <= across.high - across.low)
    rf_setup_reject(setup, rf_text(setup->pool, "surfaces.%s", name),
                    "a %s must be longer in %s than it is thick", barrel ? "barrel" : "disk",
                    barrel ? "z" : "r");
  if (layer >= 0) {
    tracker->max_r = max_f32(tracker->max_r, r.high);
    tracker->min_z = min_f32(tracker->min_z, z.low);
    tracker->max_z = max_f32(tracker->max_z, z.high);
  }
  return (Surface){.position = (across.low + across.high) / 2,
                   .half_thickness = (across.high - across.low) / 2,
                   .low = along.low,
                   .high = along.high,
                   .material = record->material * chosen->material_scale,
                   .energy_loss = chosen->energy_loss[number],
                   .layer = layer,
                   .shape = barrel ? SHAPE_BARREL : SHAPE_DISK};
}

static bool comes_before(const Surface *a, const Surface *b) {
  return a->shape != b->shape ? a->shape == SHAPE_BARREL : a->position < b->position;
}

static void configure(RfSetup *setup) {
  const TrackerParams *chosen = setup->params;
  const TrackerLayers *layers = NEED_CONSTANT(setup, TrackerLayers);
  check_field_params(setup, &chosen->field);
  for (int32_t layer = 0; layer < layers->count; layer++)
    if (rf_find_name((RfNames){chosen->surfaces.count, chosen->surfaces.names},
                     layers->names[layer]) < 0)
      rf_setup_reject(setup, "surfaces", "the layer %s is missing; give its r, z and material",
                      layers->names[layer]);
  Surface *surfaces = NEW(setup->pool, Surface, chosen->surfaces.count);
  int32_t *surface_of_layer = NEW(setup->pool, int32_t, layers->count);
  Tracker *tracker = &((TrackerState *)setup->state)->tracker;
  *tracker = (Tracker){surfaces,
                       surface_of_layer,
                       chosen->surfaces.count,
                       .n_layers = layers->count,
                       .min_z = INFINITY,
                       .max_z = -INFINITY,
                       .edge_margin = chosen->edge_margin,
                       .material = chosen->model,
                       .azimuth_bins = chosen->azimuth_bins,
                       .length_bins = chosen->length_bins,
                       .beam_spot = NEED_CONSTANT(setup, BeamSpot)->position};
  for (int32_t i = 0, place; i < tracker->n_surfaces; i++) {
    const Surface surface = read_surface(setup, i, tracker);
    for (place = i; place > 0 && comes_before(&surface, &surfaces[place - 1]); place--)
      surfaces[place] = surfaces[place - 1];
    surfaces[place] = surface;
    tracker->n_barrels += surface.shape == SHAPE_BARREL;
  }
  for (int32_t i = 0; i < tracker->n_surfaces; i++)
    if (surfaces[i].layer >= 0) surface_of_layer[surfaces[i].layer] = i;
}

static void warn_of_stray_modules(RfSetup *setup, const Tracker *tracker) {
  const PlacedModules *placed = FIND_CONSTANT(setup, PlacedModules);
  for (int32_t i = 0; placed && i < placed->count; i++) {
    const int32_t layer = placed->modules[i].layer;
    const Vector at = placed->places[i].centre;
    const float r = sqrtf(at.x * at.x + at.y * at.y);
    if (layer < 0 || is_on_surface(&tracker->surfaces[tracker->surface_of_layer[layer]], r, at.z,
                                   tracker->edge_margin))
      continue;
    rf_setup_warn(setup,
                  "a module at r = %g and z = %g cm is outside surfaces.%s, so hits may be missed. "
                  "The surfaces stay where they are, but simulated modules move with beam_spot",
                  (double)r, (double)at.z, NEED_CONSTANT(setup, TrackerLayers)->names[layer]);
    return;
  }
}

static void prepare(RfSetup *setup) {
  TrackerState *state = setup->state;
  Tracker *tracker = &state->tracker;
  warn_of_stray_modules(setup, tracker);
  tracker->field = make_field(setup, &((const TrackerParams *)setup->params)->field, tracker);
  tracker->surfaces = CONSTANT_ARRAY(setup, tracker->surfaces, tracker->n_surfaces);
  tracker->surface_of_layer = CONSTANT_ARRAY(setup, tracker->surface_of_layer, tracker->n_layers);
  state->frames = NEED_CONSTANT(setup, TrackerGeometry)->frames;
  *NEW_CONSTANT(setup, Tracker) = *tracker;
}

enum { HITS_IN, LAYER_STARTS_IN };
enum { HITS_OUT, MEASUREMENTS_OUT, GRID_OUT, GRID_STARTS_OUT, ERRORS_OUT };

static void run(RfWork *work) {
  const TrackerState *state = work->state;
  const Tracker *tracker = &state->tracker;
  GridArgs args = {*tracker, state->frames, .layer_starts = input_starts(work, LAYER_STARTS_IN)};
  rf_work_input(work, HITS_IN, AS(GriddedHits, &args.hits));
  const int32_t n_layers = work->n_events * tracker->n_layers;
  const int32_t n_bins =
      rf_work_count(work, (int64_t)n_layers * tracker->azimuth_bins * tracker->length_bins);
  args.measurements.rows = args.grid.rows = args.hits.rows;
  args.errors.rows = (Rows){n_layers, work->n_events, NULL};
  args.grid_starts = KEEP(work, int32_t, (int64_t)n_bins + 1);
  args.off_surface = work->counters;
  args.bins = SCRATCH(work, int32_t, args.hits.rows.count);
  args.ranks = SCRATCH(work, int32_t, args.hits.rows.count);
  rf_work_output(work, MEASUREMENTS_OUT, AS(Measurements, &args.measurements));
  rf_work_output(work, GRID_OUT, AS(RowList, &args.grid));
  rf_work_output(work, ERRORS_OUT, AS(LargestErrors, &args.errors));
  output_starts(work, GRID_STARTS_OUT, args.grid_starts, n_bins);
  fill_grid(work->on, n_layers, &args);
}

const RfModule tracker_module = {
    .name = "tracker",
    .summary = "Gives following the layers' places, their material, the field and the hits",
    .inputs =
        (const RfInput[]){{"hits", &hits_type, VIEW_OF(GriddedHits)},
                          {"layer_starts", &layer_starts_type, VIEW_OF(Starts), .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&hits_type, .annotates = true},
                                  {&measurements_type, VIEW_OF(Measurements)},
                                  {&grid_type, VIEW_OF(RowList)},
                                  {&grid_starts_type, VIEW_OF(Starts)},
                                  {&layer_errors_type, VIEW_OF(LargestErrors)},
                                  {0}},
    .params = params,
    .params_size = sizeof(TrackerParams),
    .state_size = sizeof(TrackerState),
    .counters = "hits_off_surface",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
