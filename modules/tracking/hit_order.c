// Finds each hit's layer and module, and the order in which hits travel: by layer, then by module,
// and then by position or by row.
#include "modules/tracking/hit_order.h"

#include "modules/tracking/hit_geometry.h"
#include "recoflow/team.h"

typedef struct {
  RfLoad *load;
  const HitsParams *params;
  const HitsState *state;
  HitFile ids; // the columns that decide the order
  int32_t *layers;
  int32_t *sensors; // at first the low halves of the modules' identifiers; NULL without modules
  bool wide;        // some identifier needs its high half
  const float *positions[3]; // NULL where they do not count
} Sorter;

// ---- Hits that come as a detector is read out need only a few passes that vectorise ----

static bool never_falls(const int32_t *values, int32_t begin, int32_t end) {
  int32_t falls = 0;
  for (int32_t row = begin + 1; row < end; row++) falls |= values[row] < values[row - 1];
  return !falls;
}

static int32_t layer_by_module(const Sorter *sorter, int32_t row) {
  const HitFile *ids = &sorter->ids;
  return ids->module ? sorter->state->modules[sorter->sensors[row]].layer : ids->layer[row];
}

static int32_t end_of_layer(const Sorter *sorter, int32_t layer, int32_t begin, int32_t end) {
  while (begin < end) {
    const int32_t middle = begin + (end - begin) / 2;
    if (layer_by_module(sorter, middle) <= layer)
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

// False if the event is in another order, or has a mistake.
static bool find_layers_in_order(const Sorter *sorter, int32_t event, int32_t *starts) {
  const HitFile *ids = &sorter->ids;
  const int32_t begin = ids->rows.offsets[event], end = ids->rows.offsets[event + 1];
  const int32_t *keys = ids->module ? sorter->sensors : ids->layer;
  const int32_t limit = ids->module ? sorter->state->n_modules : sorter->state->n_layers;
  if (begin < end && (keys[begin] < 0 || keys[end - 1] >= limit)) return false;
  if (!never_falls(keys, begin, end)) return false;
  if (ids->module && ids->layer && !never_falls(ids->layer, begin, end)) return false;
  starts[0] = begin;
  for (int32_t layer = 0; layer < sorter->state->n_layers; layer++) {
    const int32_t first = starts[layer], next = end_of_layer(sorter, layer, first, end);
    if (ids->layer && first < next && (ids->layer[first] != layer || ids->layer[next - 1] != layer))
      return false;
    starts[layer + 1] = next;
  }
  return true;
}

static bool is_in_order(const Sorter *sorter, int32_t *layer_starts) {
  const HitsState *state = sorter->state;
  if (!sorter->params->keep_order || state->by_identifiers || sorter->wide) return false;
  if (sorter->ids.module && !state->modules_in_order) return false;
  for (int32_t event = 0; event < sorter->load->n_events; event++)
    if (!find_layers_in_order(sorter, event, layer_starts + (int64_t)event * state->n_layers))
      return false;
  return true;
}

// ---- Any other hits ----

#define REJECT_HIT(sorter, event, row, ...) \
  rf_load_reject((sorter)->load, &hits_file, event, (row) - (sorter)->ids.rows.offsets[event], \
                 __VA_ARGS__)

// -1 if only the module can tell.
static int32_t stated_layer(const Sorter *sorter, int32_t event, int32_t row) {
  const HitFile *ids = &sorter->ids;
  if (sorter->state->by_identifiers) {
    const int32_t layer = layer_with_ids(sorter->params, ids->volume_id, ids->layer_id, row);
    if (layer >= 0) return layer;
    RfPool *pool = sorter->load->pool;
    RfNames stated = {0};
    if (ids->volume_id)
      rf_add_name(pool, &stated, rf_text(pool, "volume_id %d", ids->volume_id[row]));
    if (ids->layer_id) rf_add_name(pool, &stated, rf_text(pool, "layer_id %d", ids->layer_id[row]));
    REJECT_HIT(sorter, event, row,
               "no layer has %s; add one to `layers`, or leave such hits out with `where`",
               rf_join_names(pool, stated, " and "));
  }
  if (!ids->layer) return -1;
  if (ids->layer[row] < 0 || ids->layer[row] >= sorter->state->n_layers)
    REJECT_HIT(sorter, event, row,
               "layer %d is not among the %d of `layers`, which count from 0; for other numbers, "
               "give each layer a layer_id",
               ids->layer[row], sorter->state->n_layers);
  return ids->layer[row];
}

static void locate_hit(const Sorter *sorter, int32_t event, int32_t row) {
  const HitsState *state = sorter->state;
  const int32_t layer = stated_layer(sorter, event, row);
  sorter->layers[row] = layer;
  if (!sorter->ids.module || !state->n_modules) return;
  const int64_t module = sorter->ids.module[row];
  const int32_t sensor = find_sensor(state, layer, module);
  if (sensor < 0)
    REJECT_HIT(sorter, event, row, "module %s is not among the %d modules of the geometry",
               identifier_text(sorter->load->pool, module), state->n_modules);
  const int32_t known = state->modules[sensor].layer;
  if (layer >= 0 && known >= 0 && layer != known)
    REJECT_HIT(sorter, event, row, "the hit is in layer %d, but the geometry has module %s in %d",
               layer, identifier_text(sorter->load->pool, module), known);
  sorter->layers[row] = max_i32(layer, known);
  sorter->sensors[row] = sensor;
}

// Without a geometry, the identifiers themselves are all that tells modules apart.
static bool needs_whole_identifiers(const Sorter *sorter) {
  return sorter->wide && !sorter->state->n_modules;
}

enum { BY_LAYER, BY_HIGH_HALF, BY_SENSOR, BY_POSITION, N_CRITERIA = BY_POSITION + 3 };

static uint32_t rank_by(const Sorter *sorter, int criterion, uint32_t row) {
  if (criterion == BY_LAYER) return (uint32_t)sorter->layers[row];
  if (criterion == BY_HIGH_HALF) return (uint32_t)((uint64_t)sorter->ids.module[row] >> 32);
  if (criterion == BY_SENSOR) return sorter->sensors ? (uint32_t)sorter->sensors[row] : 0;
  const float *position = sorter->positions[criterion - BY_POSITION];
  return position ? float_order(position[row]) : 0;
}

// The low half of a key is a row. Rows that one criterion leaves equal go on to the next.
static void sort_rows(const Sorter *sorter, uint64_t *keys, int32_t count, int criterion) {
  if (count < 2 || criterion == N_CRITERIA) return;
  if (criterion == BY_HIGH_HALF && !needs_whole_identifiers(sorter)) criterion++;
  bool rising = true;
  for (int32_t i = 0; i < count; i++) {
    const uint32_t row = (uint32_t)keys[i];
    keys[i] = (uint64_t)rank_by(sorter, criterion, row) << 32 | row;
    rising &= i == 0 || keys[i - 1] < keys[i];
  }
  if (!rising) group_sort(keys, count);
  for (int32_t begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && keys[end] >> 32 == keys[begin] >> 32) end++;
    sort_rows(sorter, keys + begin, end - begin, criterion + 1);
  }
}

static const int32_t *sensors_in_order(const Sorter *sorter, const int32_t *rows) {
  const int64_t *modules = sorter->ids.module;
  if (!modules) return NULL;
  int32_t *sensors = NEW(sorter->load->pool, int32_t, sorter->ids.rows.count);
  for (int32_t i = 0; i < sorter->ids.rows.count; i++)
    if (!needs_whole_identifiers(sorter))
      sensors[i] = sorter->sensors[rows[i]];
    else if (i > 0)
      sensors[i] = sensors[i - 1] + (modules[rows[i]] != modules[rows[i - 1]]);
  return sensors;
}

static HitOrder sort_hits(Sorter *sorter, int32_t *layer_starts) {
  const Rows all = sorter->ids.rows;
  const int32_t n_layers = sorter->state->n_layers;
  RfPool *pool = sorter->load->pool;
  sorter->layers = NEW(pool, int32_t, all.count);
  int32_t *rows = NEW(pool, int32_t, all.count);
  uint64_t *keys = NEW(pool, uint64_t, all.count);
  memset(layer_starts, 0, (size_t)all.n_events * (size_t)n_layers * sizeof *layer_starts);
  for (int32_t event = 0; event < all.n_events; event++) {
    const int32_t begin = all.offsets[event], end = all.offsets[event + 1];
    for (int32_t row = begin; row < end; row++) {
      locate_hit(sorter, event, row);
      layer_starts[(int64_t)event * n_layers + sorter->layers[row]]++;
      keys[row] = (uint64_t)row;
    }
    sort_rows(sorter, keys + begin, end - begin, BY_LAYER);
  }
  const int32_t n_starts = all.n_events * n_layers;
  layer_starts[n_starts] = group_scan(layer_starts, n_starts, 0);
  for (int32_t i = 0; i < all.count; i++) rows[i] = (int32_t)(uint32_t)keys[i];
  return (HitOrder){all, never_falls(rows, 0, all.count) ? NULL : rows,
                    sensors_in_order(sorter, rows), sorter->ids.input_row,
                    needs_whole_identifiers(sorter)};
}

static void narrow_identifiers(Sorter *sorter) {
  const int64_t *modules = sorter->ids.module;
  const int32_t count = sorter->ids.rows.count;
  int32_t *sensors = sorter->sensors = NEW(sorter->load->pool, int32_t, count);
  uint64_t beyond = 0;
  for (int32_t row = 0; row < count; row++) {
    sensors[row] = (int32_t)modules[row];
    beyond |= (uint64_t)modules[row] - (uint64_t)INT32_MIN;
  }
  sorter->wide = beyond > UINT32_MAX;
}

HitOrder order_hits(RfLoad *load, int32_t *layer_starts) {
  Sorter sorter = {load, load->params, .state = load->state};
  const HitFile *ids = &sorter.ids;
  const bool local = sorter.state->needs_local;
  const char *position = sorter.params->keep_order ? "" : local ? "x_local y_local" : "x y z";
  rf_load_table_aside(load, &hits_file,
                      rf_text(load->pool, "layer volume_id layer_id module input_row %s", position),
                      AS(HitFile, &sorter.ids));
  if (ids->module) narrow_identifiers(&sorter);
  if (is_in_order(&sorter, layer_starts))
    return (HitOrder){ids->rows, NULL, sorter.sensors, ids->input_row, false};
  sorter.positions[0] = local ? ids->x_local : ids->x;
  sorter.positions[1] = local ? ids->y_local : ids->y;
  sorter.positions[2] = ids->z;
  return sort_hits(&sorter, layer_starts);
}
