// The source of pixel hits.
#include "kernels/tracking/hits.h"

#include "modules/simulation/tracker/simulator.h"
#include "modules/tracking/hit_geometry.h"
#include "modules/tracking/hit_order.h"
#include "modules/tracking/starts.h"

#define FIELD(...) PARAM(Layer, __VA_ARGS__)

static const RfParam layer_fields[] = {
    {CHOICE_PARAM(Layer, shape, "barrel", "A cylinder around the beam, or a plane across it"),
     .choices = "barrel disk"},
    {FIELD(volume_id, "[]", "", "The volume_id of its hits, or several; [] is any")},
    {FIELD(layer_id, "[]", "", "The layer_id of its hits, or several; [] is any")},
    {FIELD(sigma_x, "0.0015", "cm", "Error around the beam of hits without var_x"), .min = 1e-6,
     .max = 100},
    {FIELD(sigma_y, "0.0015", "cm", "Error in z or r of hits without var_y"), .min = 1e-6,
     .max = 100},
    {FIELD(innermost, "false", "", "dca_cut_inner and sharing_max_layers apply to it")},
    {FIELD(barrel_cuts, "true", "", "If false, a barrel is cut on as if it were a disk")},
    {FIELD(
         modules_per_ladder, "0", "",
         "Unless ideal_conditions, sizes are not cut on where module / this is odd; 0 for nowhere"),
     .max = 1e6},
    {0},
};

static const RfParam params[] = {
    {RECORDS_PARAM(HitsParams, layers, layer_fields, NULL,
                   "The layers, numbered from 0 as listed")},
    {PARAM(HitsParams, beam_spot, "[0, 0, 0]", "cm", "x, y, z in the detector's frame"),
     .min = -1e4, .max = 1e4},
    {PARAM(HitsParams, relative_to_beam, "false", "",
           "The files' hits and truth already have the beam spot subtracted")},
    {PARAM(HitsParams, keep_order, "false", "",
           "A module's hits keep the input's order, which then breaks exact ties. If false, they "
           "are sorted by position, which takes longer")},
    {PARAM(
         HitsParams, doubtful_radius, "150", "cm",
         "Without a geometry, warn of mm if a hit lies beyond this and none within a tenth of it"),
     .max = INFINITY},
    {0},
};

static bool overlap(RfInts a, RfInts b) {
  for (int32_t i = 0; i < a.count; i++)
    if (allows(b, a.items[i])) return true;
  return a.count == 0;
}

static void check_identifiers(RfSetup *setup, RfRecords records) {
  const Layer *layers = records.items;
  for (int32_t i = 0; i < records.count; i++)
    for (int32_t j = 0; j < i; j++)
      if (overlap(layers[i].volume_id, layers[j].volume_id) &&
          overlap(layers[i].layer_id, layers[j].layer_id))
        rf_setup_reject(setup, rf_text(setup->pool, "layers.%s", records.names[i]),
                        "its volume_id and layer_id do not tell it from %s", records.names[j]);
}

static void configure(RfSetup *setup) {
  const HitsParams *chosen = setup->params;
  HitsState *state = setup->state;
  const Layer *layers = chosen->layers.items;
  state->n_layers = chosen->layers.count;
  if (state->n_layers < 1 || state->n_layers > INT16_MAX / 2)
    rf_setup_reject(setup, "layers", "there must be from 1 to %d layers", INT16_MAX / 2);
  if (chosen->beam_spot.count != 3) rf_setup_reject(setup, "beam_spot", "expected [x, y, z]");
  const float *spot = chosen->beam_spot.items;
  rf_setup_labels(setup, HITS_OUT, "layer", (RfNames){state->n_layers, chosen->layers.names});
  state->beam_spot = (Vector){spot[0], spot[1], spot[2]};
  if (!chosen->relative_to_beam) state->origin = state->beam_spot;
  for (int32_t i = 0; i < state->n_layers; i++) {
    state->has_volume_ids |= layers[i].volume_id.count > 0;
    state->has_layer_ids |= layers[i].layer_id.count > 0;
  }
  if (has_identifiers(state)) check_identifiers(setup, chosen->layers);
  *NEW_CONSTANT(setup, TrackerLayers) =
      (TrackerLayers){state->n_layers, chosen->layers.names, layers};
}

static bool hits_have(RfSetup *setup, const char *columns) {
  return rf_setup_events_have(setup, &hits_file, columns);
}

static void check_layer_columns(RfSetup *setup) {
  HitsState *state = setup->state;
  state->by_identifiers = uses_identifiers(setup, &hits_file, hits_have(setup, "volume_id"),
                                           hits_have(setup, "layer_id"), hits_have(setup, "layer"));
  const bool by_module =
      state->index.n_modules && state->index.modules[0].layer >= 0 && state->has_modules;
  if (!state->by_identifiers && !by_module && !hits_have(setup, "layer"))
    rf_setup_reject_row(setup, &hits_file, -1,
                        "no column 'layer'; hits need that, or the volume_id and layer_id that "
                        "`layers` gives, or module and a geometry (-g) with the modules' layers");
}

static void check_position_columns(RfSetup *setup) {
  HitsState *state = setup->state;
  const bool has_frames = state->frames && state->has_modules;
  state->needs_local = !hits_have(setup, "x y z");
  if (state->needs_local && !(has_frames && hits_have(setup, "x_local y_local")))
    rf_setup_reject_row(
        setup, &hits_file, -1,
        "no column '%s'; hits need x, y and z, or else x_local, y_local, module and "
        "a geometry (-g) with the modules' frames",
        !hits_have(setup, "x")   ? "x"
        : !hits_have(setup, "y") ? "y"
                                 : "z");
  if (!has_frames && hits_have(setup, "module x_local y_local"))
    rf_setup_warn(setup,
                  "the hits have local positions, but no geometry (-g) gives the modules' frames; "
                  "the fit takes each module to lie flat in its layer");
  if (!has_frames) state->frames = NULL;
  if (!has_frames && !hits_have(setup, "x_local y_local"))
    rf_setup_omit(setup, HITS_OUT, "x_local y_local");
}

static void omit_what_is_missing(RfSetup *setup, int output, const RfFileTable *table) {
  if (!rf_setup_events_have(setup, table, NULL)) rf_setup_omit(setup, output, NULL);
  for (int column = 0; column < table->type->n_columns; column++) {
    const char *name = table->type->columns[column].name;
    const bool from_pdg = rf_same_text(name, "pdg") || (rf_same_text(name, "charge") &&
                                                        rf_setup_events_have(setup, table, "pdg"));
    if (!from_pdg && !rf_setup_events_have(setup, table, name)) rf_setup_omit(setup, output, name);
  }
}

static void prepare(RfSetup *setup) {
  const HitsParams *chosen = setup->params;
  HitsState *state = setup->state;
  state->layers = CONSTANT_ARRAY(setup, (const Layer *)chosen->layers.items, state->n_layers);
  state->has_modules = hits_have(setup, "module");
  index_layers(setup);
  read_modules(setup);
  check_position_columns(setup);
  check_layer_columns(setup);
  *NEW_CONSTANT(setup, TrackerGeometry) = (TrackerGeometry){state->layers, state->frames};
  if (!hits_have(setup, "hit_id")) rf_setup_omit(setup, HITS_OUT, "hit_id");
  if (!hits_have(setup, "particle") &&
      !(hits_have(setup, "hit_id") && rf_setup_events_have(setup, &truth_file, NULL)))
    rf_setup_omit(setup, HITS_OUT, "particle");
  omit_what_is_missing(setup, PARTICLES_OUT, &particles_file);
  omit_what_is_missing(setup, TRUTH_OUT, &truth_file);
  omit_what_is_missing(setup, TRUE_VERTICES_OUT, &true_vertices_file);
}

static Hits given_columns(const LoadedHits *loaded, const HitsState *state) {
  const HitFile *file = &loaded->file;
  return (Hits){.rows = file->rows,
                .hit = file->input_row,
                .module = file->module,
                .x = state->needs_local ? NULL : file->x,
                .y = file->y,
                .z = file->z,
                .iphi = state->origin.x == 0 && state->origin.y == 0 ? file->iphi : NULL,
                .x_local = file->x_local,
                .y_local = file->y_local,
                .var_x = file->var_x,
                .var_y = file->var_y,
                .size_x = file->size_x,
                .size_y = file->size_y,
                .charge = file->charge,
                .status = file->status,
                .hit_id = file->hit_id,
                .particle = file->particle ? file->particle : loaded->joined_particle};
}

static Particles particles_of(const LoadedHits *loaded) {
  const ParticleFile *file = &loaded->particles;
  return (Particles){file->rows, file->particle, file->pt,        file->eta,       file->phi,
                     file->px,   file->py,       file->pz,        loaded->charges, file->vx,
                     file->vy,   file->vz,       file->secondary, file->vertex,    file->n_hits};
}

static void run(RfWork *work) {
  const HitsState *state = work->state;
  LoadedHits loaded = *(const LoadedHits *)work->loaded;
  if (!loaded.layer_starts) sort_hits(work, &loaded);
  HitsArgs args = {.given = given_columns(&loaded, state),
                   .narrow_sensor = loaded.narrow_sensor,
                   .sensor = loaded.sensor,
                   .charge_and_status = loaded.file.charge_and_status,
                   .layer_starts = loaded.layer_starts,
                   .n_layers = state->n_layers,
                   .layers = state->layers,
                   .module_ids = state->module_ids,
                   .module_numbers = state->module_numbers,
                   .frames = state->frames,
                   .beam_spot = state->beam_spot,
                   .origin = state->origin};
  args.hits = args.given;
  if (state->needs_local || args.origin.x != 0 || args.origin.y != 0 || args.origin.z != 0)
    args.hits.x = args.hits.y = args.hits.z = NULL;
  rf_work_output(work, HITS_OUT, AS(Hits, &args.hits));
  const int32_t n_layers = rf_work_count(work, (int64_t)work->n_events * state->n_layers);
  complete_hits(work->on, n_layers, &args);
  output_starts(work, LAYER_STARTS_OUT, loaded.layer_starts, n_layers);
  Particles particles = particles_of(&loaded);
  if (particles.rows.offsets) rf_work_output(work, PARTICLES_OUT, AS(Particles, &particles));
  if (loaded.truth.rows.offsets) rf_work_output(work, TRUTH_OUT, AS(Truth, &loaded.truth));
  if (loaded.true_vertices.rows.offsets)
    rf_work_output(work, TRUE_VERTICES_OUT, AS(TrueVertices, &loaded.true_vertices));
}

static const RfSource source = {
    .tables = (const RfFileTable *const[]){&hits_file, &modules_file, &truth_file, &particles_file,
                                           &true_vertices_file, NULL},
    .loaded_size = sizeof(LoadedHits),
    .load = load_hits,
    .simulator = &pixel_simulator,
    .gpu_batch = 64,
    .cpu_batch = 1,
};

const RfModule hits_module = {
    .name = "hits",
    .summary = "Reads or simulates pixel hits, and derives what the input leaves out",
    .outputs =
        (const RfOutput[]){
            [HITS_OUT] = {&hits_type, VIEW_OF(Hits),
                          .on_demand =
                              "module x_local y_local size_x charge status hit_id particle"},
            [LAYER_STARTS_OUT] = {&layer_starts_type, VIEW_OF(Starts)},
            [PARTICLES_OUT] = {&particles_type, VIEW_OF(Particles),
                               .on_demand = PARTICLE_COLUMNS(COLUMN_WORD)},
            [TRUTH_OUT] = {&truth_type, VIEW_OF(Truth), .on_demand = TRUTH_COLUMNS(COLUMN_WORD)},
            [TRUE_VERTICES_OUT] = {&true_vertices_type, VIEW_OF(TrueVertices),
                                   .on_demand = TRUE_VERTEX_COLUMNS(COLUMN_WORD)},
            {0}},
    .params = params,
    .params_size = sizeof(HitsParams),
    .state_size = sizeof(HitsState),
    .source = &source,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
