// The source of pixel hits.
#include "kernels/tracking/hits.h"

#include "modules/simulation/tracker/simulator.h"
#include "modules/tracking/hit_geometry.h"
#include "modules/tracking/hit_order.h"
#include "modules/tracking/layers.h"
#include "modules/tracking/starts.h"

static const RfParam params[] = {
    LAYER_PARAMS(HitsParams, ),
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

static void configure(RfSetup *setup) { label_layers(setup, HITS_OUT, configure_layers(setup)); }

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

static void prepare(RfSetup *setup) {
  HitsState *state = setup->state;
  state->has_modules = hits_have(setup, "module");
  index_layers(setup);
  read_modules(setup);
  check_position_columns(setup);
  check_layer_columns(setup);
  publish_geometry(setup);
  if (!hits_have(setup, "hit_id")) rf_setup_omit(setup, HITS_OUT, "hit_id");
  if (!hits_have(setup, "particle") &&
      !(hits_have(setup, "hit_id") && rf_setup_events_have(setup, &truth_file, NULL)))
    rf_setup_omit(setup, HITS_OUT, "particle");
  omit_missing_truth(setup, hit_truth_ports);
  omit_what_is_missing(setup, TRUTH_OUT, &truth_file);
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
  if (loaded.truth.rows.offsets) rf_work_output(work, TRUTH_OUT, AS(Truth, &loaded.truth));
  output_truth(work, hit_truth_ports, loaded.generated);
}

static const RfSource source = {
    .tables =
        (const RfFileTable *const[]){&hits_file, &modules_file, &truth_file, &particles_file,
                                     &true_vertices_file, &field_file, &acts_field_file, NULL},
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
            [PARTICLES_OUT] = PARTICLES_PORT,
            [TRUTH_OUT] = {&truth_type, VIEW_OF(Truth), .on_demand = TRUTH_COLUMNS(COLUMN_WORD)},
            [TRUE_VERTICES_OUT] = TRUE_VERTICES_PORT,
            {0}},
    .params = params,
    .params_size = sizeof(HitsParams),
    .state_size = sizeof(HitsState),
    .source = &source,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
