#include "modules/tracking/hit_location.h"

#include "modules/tracking/hit_geometry.h"

// ---- Hits that come as a detector is read out need only a few passes that vectorise ----

static bool never_falls(const int32_t *values, int32_t count) {
  int32_t falls = 0;
  for (int32_t row = 1; row < count; row++) falls |= values[row] < values[row - 1];
  return !falls;
}

static bool narrow_in_order(const int64_t *modules, int32_t count, uint16_t *sensors) {
  int64_t all_bits = 0;
  for (int32_t row = 0; row < count; row++) {
    sensors[row] = (uint16_t)modules[row];
    all_bits |= modules[row];
  }
  uint16_t falls = 0;
  for (int32_t row = 1; row < count; row++) falls |= sensors[row] < sensors[row - 1];
  return !falls && (uint64_t)all_bits <= UINT16_MAX;
}

static int32_t end_of_layer(const HitsState *state, const HitFile *ids, int32_t layer) {
  int32_t begin = 0, end = ids->rows.count;
  while (begin < end) {
    const int32_t middle = begin + (end - begin) / 2;
    if ((ids->module ? state->index.modules[ids->module[middle]].layer : ids->layer[middle]) <=
        layer)
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

// For one event, whose first row in the batch is starts[0]. False if it is in another order, or has
// a mistake.
static bool find_layers_in_order(const HitsState *state, const HitFile *ids, int32_t *starts,
                                 uint16_t *sensors) {
  const int32_t count = ids->rows.count;
  if (ids->layer ? !never_falls(ids->layer, count) : !ids->module) return false;
  if (ids->module && !narrow_in_order(ids->module, count, sensors + starts[0])) return false;
  if (count && (ids->module ? ids->module[count - 1] >= state->index.n_modules
                            : ids->layer[0] < 0 || ids->layer[count - 1] >= state->n_layers))
    return false;
  for (int32_t layer = 0, first = 0, next; layer < state->n_layers; layer++, first = next) {
    next = end_of_layer(state, ids, layer);
    if (ids->layer && first < next && (ids->layer[first] != layer || ids->layer[next - 1] != layer))
      return false;
    starts[layer + 1] = starts[0] + next;
  }
  return true;
}

static bool load_if_in_order(RfLoad *load, LoadedHits *loaded) {
  const HitsState *state = load->state;
  if (!((const HitsParams *)load->params)->keep_order || state->by_identifiers ||
      (state->has_modules && !state->modules_in_order) || load->on->target == TARGET_CUDA)
    return false;
  int32_t *starts = rf_load_buffer(load, &loaded->layer_starts,
                                   (int64_t)load->n_events * state->n_layers + 1, sizeof *starts);
  if (state->has_modules)
    rf_load_buffer(load, &loaded->narrow_sensor, loaded->file.rows.count, sizeof(uint16_t));
  starts[0] = 0;
  for (int32_t event = 0; event < load->n_events; event++, starts += state->n_layers) {
    HitFile ids;
    rf_load_table_aside(rf_load_part(load, event), &hits_file, "layer module", AS(HitFile, &ids));
    if (!find_layers_in_order(state, &ids, starts, loaded->narrow_sensor)) return false;
  }
  return true;
}

// ---- Any other hits ----

const char *fault_of_place(RfPool *pool, const LocationArgs *args, int32_t row) {
  const HitPlace place = place_of_hit(args, row, -1);
  if (place.fault == HIT_ON_NO_MODULE)
    return rf_text(pool, "module %s is not among the %d modules of the geometry",
                   identifier_text(pool, args->module[row]), args->index.n_modules);
  if (place.fault == HIT_IN_WRONG_LAYER)
    return rf_text(pool, "the hit is in layer %d, but the geometry has module %s in %d",
                   place.layer, identifier_text(pool, args->module[row]),
                   args->index.modules[place.sensor].layer);
  if (!args->by_identifiers)
    return rf_text(
        pool,
        "layer %d is not among the %d of `layers`, which count from 0; for other numbers, "
        "give each layer a layer_id",
        place.layer, args->index.n_layers);
  RfNames stated = {0};
  if (args->volume_id)
    rf_add_name(pool, &stated, rf_text(pool, "volume_id %d", args->volume_id[row]));
  if (args->layer_id) rf_add_name(pool, &stated, rf_text(pool, "layer_id %d", args->layer_id[row]));
  return rf_text(pool, "no layer has %s; add one to `layers`, or leave such hits out with `where`",
                 rf_join_names(pool, stated, " and "));
}

DetectorIndex loaded_index(RfLoad *load) {
  DetectorIndex index = ((const HitsState *)load->state)->index;
  index.names = LOAD_CONSTANT(load, index.names, index.n_names);
  index.modules = LOAD_CONSTANT(load, index.modules, index.n_modules);
  return index;
}

void load_locations(RfLoad *load, LoadedHits *loaded) {
  if (load_if_in_order(load, loaded)) return;
  loaded->layer_starts = NULL;
  loaded->narrow_sensor = NULL;
  const HitsState *state = load->state;
  HitFile ids;
  rf_load_table_aside(load, &hits_file, "layer volume_id layer_id module", AS(HitFile, &ids));
  LocationArgs args = {
      ids.rows,  loaded_index(load), state->by_identifiers,       ids.volume_id, ids.layer_id,
      ids.layer, ids.module,         .first_bad = load->first_bad};
  args.layers = rf_load_buffer(load, &loaded->layer, ids.rows.count, sizeof *args.layers);
  if (ids.module && args.index.n_modules)
    args.sensors = rf_load_buffer(load, &loaded->sensor, ids.rows.count, sizeof *args.sensors);
  locate_hits(load->on, load->n_events, &args);
  const int32_t row = rf_load_bad_row(load);
  if (row >= 0) reject_hit(load, ids.rows, row, fault_of_place(load->pool, &args, row));
}
