// Checks a batch of hits and lays it out as a detector is read out: by layer, then by module.
#include "modules/tracking/hit_loading.h"

#include <stdlib.h>

#include "kernels/tracking/hits.h"

// Where a hit belongs, and its row of the batch in the input.
typedef struct {
  int32_t layer, sensor, row;
  Vector position; // orders the hits of a module; zero if their rows do
} Address;

typedef struct {
  Load *load;
  const HitsParams *params;
  const HitsState *state;
  HitFile ids; // the columns that make the addresses, in the input's order
  Address *addresses;
  bool reordered;
} Loader;

#define REJECT_HIT(loader, event, row, ...) \
  load_reject((loader)->load, &hits_file, event, (row) - (loader)->ids.rows.offsets[event], \
              __VA_ARGS__)

// -1 if only the module can tell.
static int32_t stated_layer(const Loader *loader, int32_t event, int32_t row) {
  const HitFile *ids = &loader->ids;
  if (loader->state->by_identifiers) {
    const int32_t layer = layer_with_ids(loader->params, ids->volume_id, ids->layer_id, row);
    if (layer >= 0) return layer;
    Pool *pool = loader->load->pool;
    Names stated = {0};
    if (ids->volume_id) add_name(pool, &stated, text(pool, "volume_id %d", ids->volume_id[row]));
    if (ids->layer_id) add_name(pool, &stated, text(pool, "layer_id %d", ids->layer_id[row]));
    REJECT_HIT(loader, event, row,
               "no layer has %s; add one to `layers`, or leave such hits out with `where`",
               join_names(pool, stated, " and "));
  }
  if (!ids->layer) return -1;
  if (ids->layer[row] < 0 || ids->layer[row] >= loader->state->n_layers)
    REJECT_HIT(loader, event, row,
               "layer %d is not among the %d of `layers`, which count from 0; for other numbers, "
               "give each layer a layer_id",
               ids->layer[row], loader->state->n_layers);
  return ids->layer[row];
}

static Vector position_of(const HitFile *ids, int32_t row) {
  if (ids->z) return (Vector){ids->x[row], ids->y[row], ids->z[row]};
  return ids->x_local ? (Vector){ids->x_local[row], ids->y_local[row], 0} : (Vector){0, 0, 0};
}

static Address address_of(const Loader *loader, int32_t event, int32_t row) {
  const HitsState *state = loader->state;
  const int32_t layer = stated_layer(loader, event, row);
  const Vector position = position_of(&loader->ids, row);
  if (!loader->ids.module) return (Address){layer, 0, row, position};
  const int32_t module = loader->ids.module[row];
  if (!state->n_modules) return (Address){layer, module, row, position};
  const int32_t sensor = find_sensor(state, layer, module);
  if (sensor < 0)
    REJECT_HIT(loader, event, row, "module %d is not among the %d modules of the geometry", module,
               state->n_modules);
  const int32_t known = state->modules[sensor].layer;
  if (layer >= 0 && known >= 0 && layer != known)
    REJECT_HIT(loader, event, row, "the hit is in layer %d, but the geometry has module %d in %d",
               layer, module, known);
  return (Address){max_i32(layer, known), sensor, row, position};
}

static int by_address(const void *first, const void *second) {
  const Address *a = first, *b = second;
  if (a->layer != b->layer) return a->layer < b->layer ? -1 : 1;
  if (a->sensor != b->sensor) return a->sensor < b->sensor ? -1 : 1;
  if (a->position.z != b->position.z) return a->position.z < b->position.z ? -1 : 1;
  if (a->position.x != b->position.x) return a->position.x < b->position.x ? -1 : 1;
  if (a->position.y != b->position.y) return a->position.y < b->position.y ? -1 : 1;
  return (a->row > b->row) - (a->row < b->row);
}

static void address_event(Loader *loader, int32_t event, int32_t *layer_starts) {
  const int32_t begin = loader->ids.rows.offsets[event], end = loader->ids.rows.offsets[event + 1];
  Address *addresses = loader->addresses;
  bool sorted = true;
  for (int32_t row = begin; row < end; row++) {
    addresses[row] = address_of(loader, event, row);
    sorted &= row == begin || by_address(&addresses[row - 1], &addresses[row]) < 0;
  }
  if (!sorted) qsort(addresses + begin, (size_t)(end - begin), sizeof *addresses, by_address);
  loader->reordered |= !sorted;
  int32_t row = begin;
  for (int32_t layer = 0; layer <= loader->state->n_layers; layer++) {
    while (row < end && addresses[row].layer < layer) row++;
    layer_starts[layer] = row;
  }
}

static void store_addresses(const Loader *loader, LoadedHits *loaded) {
  const HitFile *ids = &loader->ids;
  const Address *addresses = loader->addresses;
  const int32_t count = ids->rows.count;
  if (loader->reordered || ids->input_row) {
    int32_t *rows = load_buffer(loader->load, &loaded->input_row, count, sizeof *rows);
    for (int32_t event = 0, i = 0; event < ids->rows.n_events; event++)
      for (; i < ids->rows.offsets[event + 1]; i++)
        rows[i] = ids->input_row ? ids->input_row[addresses[i].row]
                                 : addresses[i].row - ids->rows.offsets[event];
  }
  if (!ids->module) return;
  uint32_t all_bits = 0;
  for (int32_t i = 0; i < count; i++) all_bits |= (uint32_t)addresses[i].sensor;
  if (all_bits <= UINT16_MAX) {
    uint16_t *sensors = load_buffer(loader->load, &loaded->narrow_sensor, count, sizeof *sensors);
    for (int32_t i = 0; i < count; i++) sensors[i] = (uint16_t)addresses[i].sensor;
  } else {
    int32_t *sensors = load_buffer(loader->load, &loaded->sensor, count, sizeof *sensors);
    for (int32_t i = 0; i < count; i++) sensors[i] = addresses[i].sensor;
  }
}

static void reorder(const Loader *loader, void *values, size_t size) {
  if (!loader->reordered || !values) return;
  const size_t count = (size_t)loader->ids.rows.count;
  const char *before = pool_copy(loader->load->pool, values, count * size);
  for (size_t i = 0; i < count; i++)
    memcpy((char *)values + i * size, before + (size_t)loader->addresses[i].row * size, size);
}

static void refuse_negative(const Loader *loader, const float *variances, const char *name) {
  const Rows rows = loader->ids.rows;
  for (int32_t row = 0; variances && row < rows.count; row++)
    if (variances[row] < 0)
      REJECT_HIT(loader, event_of(rows, row), row, "the variance %s is negative: %g", name,
                 (double)variances[row]);
}

// Only what some node reads or the pipeline stores travels to the back end.
static void load_measurements(const Loader *loader, HitFile *file) {
  Load *load = loader->load;
  Names columns = split_text(load->pool, "x y z iphi var_x var_y size_y", " ");
  const Names optional = split_text(load->pool, "size_x charge status hit_id particle", " ");
  for (int i = 0; i < optional.count; i++)
    if (load_wants(load, HITS_OUT, optional.items[i]))
      add_name(load->pool, &columns, optional.items[i]);
  if (load_wants(load, HITS_OUT, "charge status"))
    add_name(load->pool, &columns, "charge_and_status");
  if (loader->state->needs_local || load_wants(load, HITS_OUT, "x_local y_local"))
    add_name(load->pool, &columns, "x_local y_local");
  load_table(load, &hits_file, join_names(load->pool, columns, " "), file);
  refuse_negative(loader, file->var_x, "var_x");
  refuse_negative(loader, file->var_y, "var_y");
  for (int32_t row = 0; file->charge && row < file->rows.count; row++)
    file->charge[row] = min_i32(file->charge[row], MAX_CHARGE);
  Table table;
  table_from_view(&table, hits_file.type, file);
  for (int column = 0; column < hits_file.type->n_columns; column++)
    reorder(loader, table.columns[column], hits_file.type->columns[column].size);
}

static void join_truth(const Loader *loader, LoadedHits *loaded) {
  const int32_t count = loader->ids.rows.count;
  const int64_t *owners = particles_from_truth(loader->load);
  int64_t *joined = load_buffer(loader->load, &loaded->joined_particle, count, sizeof *joined);
  for (int32_t i = 0; i < count; i++) joined[i] = owners[loader->addresses[i].row];
}

void load_hits(Load *load) {
  LoadedHits *loaded = load->loaded;
  Loader loader = {load, load->params, load->state, .reordered = false};
  const int32_t n_layers = loader.state->n_layers;
  const char *position = loader.params->keep_order   ? ""
                         : loader.state->needs_local ? "x_local y_local"
                                                     : "x y z";
  load_table_aside(load, &hits_file,
                   text(load->pool, "layer volume_id layer_id module input_row %s", position),
                   &loader.ids);
  loader.addresses = NEW(load->pool, Address, loader.ids.rows.count);
  int32_t *layer_starts = load_buffer(load, &loaded->layer_starts,
                                      (int64_t)load->n_events * n_layers + 1, sizeof(int32_t));
  for (int32_t event = 0; event < load->n_events; event++)
    address_event(&loader, event, layer_starts + (int64_t)event * n_layers);
  store_addresses(&loader, loaded);
  load_measurements(&loader, &loaded->file);

  if (!loaded->file.particle && load_wants(load, HITS_OUT, "particle")) join_truth(&loader, loaded);
  load_truth(load, loaded);
}
