// Finds layers by their identifiers, and reads the optional table of modules.
#include "modules/tracking/hit_geometry.h"

#include <stdlib.h>

bool allows(RfInts identifiers, int32_t value) {
  for (int32_t i = 0; i < identifiers.count; i++)
    if (identifiers.items[i] == value) return true;
  return identifiers.count == 0;
}

bool uses_identifiers(RfSetup *setup, const RfFileTable *table, bool has_volume_id,
                      bool has_layer_id, bool has_layer) {
  const HitsState *state = setup->state;
  const char *missing = state->has_layer_ids && !has_layer_id     ? "layer_id"
                        : state->has_volume_ids && !has_volume_id ? "volume_id"
                                                                  : NULL;
  if (!missing) return has_identifiers(state);
  if (has_volume_id || has_layer_id || !has_layer)
    rf_setup_reject_row(
        setup, table, -1,
        "no column '%s', by which `layers` tells layers apart; name it in the source's "
        "tables.%s.columns",
        missing, table->name);
  rf_setup_warn(
      setup,
      "the %s have no column '%s', so their `layer` is taken as the position in `layers`, from 0",
      table->name, missing);
  return false;
}

void index_layers(RfSetup *setup) {
  const Layer *layers = ((const HitsParams *)setup->params)->layers.items;
  HitsState *state = setup->state;
  LayerName *names = NULL;
  int32_t count = 0;
  for (int32_t i = 0; i < state->n_layers; i++) {
    const RfInts volumes = layers[i].volume_id, ids = layers[i].layer_id;
    for (int32_t v = 0; v < max_i32(volumes.count, 1); v++)
      for (int32_t l = 0; l < max_i32(ids.count, 1); l++)
        *APPEND(setup->pool, names, count) =
            (LayerName){i, volumes.count ? volumes.items[v] : 0, ids.count ? ids.items[l] : 0,
                        !volumes.count, !ids.count};
  }
  state->index = (DetectorIndex){state->n_layers, count, names, .scoped = has_identifiers(state)};
}

// Where layers have identifiers, each may number its modules afresh.
static KnownModule module_in(const HitsState *state, int32_t layer, int64_t module) {
  return (KnownModule){module, has_identifiers(state) ? layer : 0, .layer = layer};
}

static int by_key(const void *first, const void *second) {
  const KnownModule *other = second;
  return compare_module(first, other->scope, other->identifier);
}

// Modules whose identifiers match no layer belong to other parts of the detector.
static void list_modules(RfSetup *setup, const ModuleFile *file) {
  HitsState *state = setup->state;
  const bool by_ids =
      uses_identifiers(setup, state->modules_table, file->volume_id, file->layer_id, file->layer);
  KnownModule *modules = NEW(setup->pool, KnownModule, file->rows.count);
  for (int32_t row = 0; row < file->rows.count; row++) {
    int32_t layer = file->layer ? file->layer[row] : -1;
    if (by_ids) layer = layer_with_ids(&state->index, file->volume_id, file->layer_id, row);
    if (by_ids && layer < 0) continue;
    if (file->layer && (layer < 0 || layer >= state->n_layers))
      rf_setup_reject_row(setup, state->modules_table, row,
                          "layer %d is not among the %d of `layers`", layer, state->n_layers);
    modules[state->index.n_modules] = module_in(state, layer, file->module[row]);
    modules[state->index.n_modules++].row = row;
  }
  if (!state->index.n_modules)
    rf_setup_reject_row(setup, state->modules_table, -1, "no module is in any layer");
  qsort(modules, (size_t)state->index.n_modules, sizeof *modules, by_key);
  for (int32_t i = 1; i < state->index.n_modules; i++)
    if (!by_key(&modules[i], &modules[i - 1]))
      rf_setup_reject_row(setup, state->modules_table, max_i32(modules[i].row, modules[i - 1].row),
                          "module %s is listed twice",
                          identifier_text(setup->pool, modules[i].identifier));
  state->index.modules = modules;
  state->modules_in_order = state->index.n_modules <= UINT16_MAX;
  for (int32_t i = 0; i < state->index.n_modules; i++)
    state->modules_in_order &= modules[i].scope == 0 && modules[i].identifier == i &&
                               modules[i].layer >= (i ? modules[i - 1].layer : 0);
}

static ModuleFrame frame_at(RfSetup *setup, const ModuleFile *file, int32_t row) {
  const HitsState *state = setup->state;
  const ModuleFrame frame = {{file->x[row], file->y[row], file->z[row]},
                             {file->r_xx[row], file->r_xy[row], file->r_xz[row]},
                             {file->r_yx[row], file->r_yy[row], file->r_yz[row]}};
  const float rounding = 0.01f;
  if (!(fabsf(dot_product(frame.axis_x, frame.axis_x) - 1) < rounding &&
        fabsf(dot_product(frame.axis_y, frame.axis_y) - 1) < rounding &&
        fabsf(dot_product(frame.axis_x, frame.axis_y)) < rounding))
    rf_setup_reject_row(setup, state->modules_table, row,
                        "the axes of module %s are not perpendicular unit vectors",
                        identifier_text(setup->pool, file->module[row]));
  return frame;
}

static bool has_frames(RfSetup *setup, const ModuleFile *file) {
  const HitsState *state = setup->state;
  const int axes =
      !!file->r_xx + !!file->r_xy + !!file->r_xz + !!file->r_yx + !!file->r_yy + !!file->r_yz;
  if (axes > 0 && !(axes == 6 && file->x && file->y && file->z))
    rf_setup_reject_row(
        setup, state->modules_table, -1,
        "module frames need all of the columns x, y, z, r_xx, r_xy, r_xz, r_yx, r_yy "
        "and r_yz");
  return axes > 0;
}

// Ladders are runs of numbers. Identifiers too large to be a count are packed bit fields, so their
// modules are numbered in rising order.
static void number_modules(RfSetup *setup) {
  enum { LARGEST_COUNT = 1 << 20 };
  HitsState *state = setup->state;
  int64_t *identifiers = NEW(setup->pool, int64_t, state->index.n_modules);
  int32_t *numbers = NEW(setup->pool, int32_t, state->index.n_modules);
  bool are_counts = true;
  for (int32_t i = 0; i < state->index.n_modules; i++) {
    identifiers[i] = state->index.modules[i].identifier;
    are_counts &= identifiers[i] >= -LARGEST_COUNT && identifiers[i] <= LARGEST_COUNT;
  }
  for (int32_t i = 0; i < state->index.n_modules; i++)
    numbers[i] = are_counts ? (int32_t)identifiers[i] : i;
  state->module_ids = CONSTANT_ARRAY(setup, identifiers, state->index.n_modules);
  state->module_numbers = CONSTANT_ARRAY(setup, numbers, state->index.n_modules);
}

void take_modules(RfSetup *setup, const RfFileTable *table, ModuleFile file) {
  HitsState *state = setup->state;
  state->modules_table = table;
  list_modules(setup, &file);
  const size_t count = (size_t)state->index.n_modules;
  number_modules(setup);
  const bool has_axes = has_frames(setup, &file);
  if (!file.x || !file.y || !file.z) return;
  ModuleFrame *frames = NEW(setup->pool, ModuleFrame, count);
  for (size_t i = 0; i < count; i++) {
    const int32_t row = state->index.modules[i].row;
    frames[i] = has_axes ? frame_at(setup, &file, row)
                         : (ModuleFrame){.centre = {file.x[row], file.y[row], file.z[row]}};
  }
  state->places = frames;
  if (has_axes) state->frames = CONSTANT_ARRAY(setup, frames, count);
}

void read_modules(RfSetup *setup) {
  ModuleFile file;
  if (rf_setup_table(setup, &modules_file, AS(ModuleFile, &file)))
    take_modules(setup, &modules_file, file);
}

void publish_geometry(RfSetup *setup) {
  const HitsParams *chosen = setup->params;
  HitsState *state = setup->state;
  state->layers = CONSTANT_ARRAY(setup, (const Layer *)chosen->layers.items, state->n_layers);
  *NEW_CONSTANT(setup, TrackerGeometry) = (TrackerGeometry){state->layers, state->frames};
  if (state->places)
    *NEW_CONSTANT(setup, PlacedModules) =
        (PlacedModules){state->index.n_modules, state->index.modules, state->places};
}
