// Checks a batch of hits and lays it out as a detector is read out: by layer, then by module.
#include "modules/tracking/hit_loading.h"

#include <stdlib.h>

#include "kernels/tracking/hits.h"

// Where a hit belongs, and its row of the batch in the input.
typedef struct {
  int32_t layer, sensor, row;
} Address;

typedef struct {
  Load *load;
  const HitsParams *params;
  const HitsState *state;
  HitFile ids; // the identifying columns, in the input's order
  Address *addresses;
  bool reordered;
} Loader;

#define REJECT_HIT(loader, event, row, ...) \
  load_reject((loader)->load, &hits_file, event, (row) - (loader)->ids.rows.offsets[event], \
              __VA_ARGS__)

// -1 if only the module can tell.
static int32_t stated_layer(const Loader *loader, int32_t event, int32_t row) {
  const HitFile *ids = &loader->ids;
  if (loader->state->has_layer_ids && (ids->volume_id || ids->layer_id)) {
    const int32_t layer = layer_with_ids(loader->params, ids->volume_id, ids->layer_id, row);
    if (layer >= 0) return layer;
    REJECT_HIT(loader, event, row,
               "no layer has volume_id %d and layer_id %d; add one to `layers`, or leave such hits "
               "out with `where`",
               ids->volume_id ? ids->volume_id[row] : -1, ids->layer_id ? ids->layer_id[row] : -1);
  }
  if (!ids->layer) return -1;
  if (ids->layer[row] < 0 || ids->layer[row] >= loader->state->n_layers)
    REJECT_HIT(loader, event, row, "layer %d is not among the %d of `layers`, which count from 0",
               ids->layer[row], loader->state->n_layers);
  return ids->layer[row];
}

static Address address_of(const Loader *loader, int32_t event, int32_t row) {
  const HitsState *state = loader->state;
  const int32_t layer = stated_layer(loader, event, row);
  if (!loader->ids.module) return (Address){layer, 0, row};
  const int32_t module = loader->ids.module[row];
  if (!state->n_modules) return (Address){layer, module, row};
  const int32_t sensor = find_sensor(state, layer, module);
  if (sensor < 0)
    REJECT_HIT(loader, event, row, "module %d is not among the %d modules of the geometry", module,
               state->n_modules);
  const int32_t known = state->modules[sensor].layer;
  if (layer >= 0 && known >= 0 && layer != known)
    REJECT_HIT(loader, event, row, "the hit is in layer %d, but the geometry has module %d in %d",
               layer, module, known);
  return (Address){max_i32(layer, known), sensor, row};
}

static int by_address(const void *first, const void *second) {
  const Address *a = first, *b = second;
  if (a->layer != b->layer) return a->layer < b->layer ? -1 : 1;
  if (a->sensor != b->sensor) return a->sensor < b->sensor ? -1 : 1;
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

typedef struct {
  int64_t hit_id, particle;
} Owner;

static int by_hit_id(const void *first, const void *second) {
  const Owner *a = first, *b = second;
  return (a->hit_id > b->hit_id) - (a->hit_id < b->hit_id);
}

// Finds each hit's particle in the table `truth`.
static void join_truth(const Loader *loader, LoadedHits *loaded) {
  Load *load = loader->load;
  HitFile hits;
  Truth truth;
  load_table_aside(load, &hits_file, "hit_id", &hits);
  load_table_aside(load, &truth_file, "hit_id particle", &truth);
  Owner *owners = NEW(load->pool, Owner, truth.rows.count);
  for (int32_t row = 0; row < truth.rows.count; row++)
    owners[row] = (Owner){truth.hit_id[row], truth.particle[row]};
  int64_t *particles =
      load_buffer(load, &loaded->joined_particle, hits.rows.count, sizeof *particles);
  for (int32_t event = 0; event < load->n_events; event++) {
    Owner *first = owners + truth.rows.offsets[event];
    const size_t count = (size_t)(truth.rows.offsets[event + 1] - truth.rows.offsets[event]);
    qsort(first, count, sizeof *first, by_hit_id);
    for (size_t i = 1; i < count; i++)
      if (first[i].hit_id == first[i - 1].hit_id) {
        int32_t row = (int32_t)count - 1;
        while (truth.hit_id[truth.rows.offsets[event] + row] != first[i].hit_id) row--;
        load_reject(load, &truth_file, event, row, "hit_id %lld is listed twice",
                    (long long)first[i].hit_id);
      }
    for (int32_t i = hits.rows.offsets[event]; i < hits.rows.offsets[event + 1]; i++) {
      const Owner wanted = {.hit_id = hits.hit_id[loader->addresses[i].row]};
      const Owner *found = bsearch(&wanted, first, count, sizeof wanted, by_hit_id);
      particles[i] = found ? found->particle : -1;
    }
  }
}

static int by_number(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void refuse_repeated_particles(Load *load, const Particles *particles, int32_t event) {
  const int64_t *numbers = particles->particle + particles->rows.offsets[event];
  const int32_t count = particles->rows.offsets[event + 1] - particles->rows.offsets[event];
  int32_t rising = 1;
  while (rising < count && numbers[rising - 1] < numbers[rising]) rising++;
  if (rising >= count) return;
  int64_t *sorted = pool_copy(load->pool, numbers, (size_t)count * sizeof *numbers);
  qsort(sorted, (size_t)count, sizeof *sorted, by_number);
  for (int32_t i = 1; i < count; i++) {
    if (sorted[i] != sorted[i - 1]) continue;
    int32_t row = count - 1;
    while (numbers[row] != sorted[i]) row--;
    load_reject(load, &particles_file, event, row, "particle %lld is listed twice",
                (long long)sorted[i]);
  }
}

static void load_if_wanted(Load *load, int output, const FileTable *table, void *view) {
  if (load_wants(load, output, "*")) load_table(load, table, "*", view);
}

void load_hits(Load *load) {
  LoadedHits *loaded = load->loaded;
  Loader loader = {load, load->params, load->state, .reordered = false};
  const int32_t n_layers = loader.state->n_layers;
  load_table_aside(load, &hits_file, "layer volume_id layer_id module input_row", &loader.ids);
  loader.addresses = NEW(load->pool, Address, loader.ids.rows.count);
  int32_t *layer_starts = load_buffer(load, &loaded->layer_starts,
                                      (int64_t)load->n_events * n_layers + 1, sizeof(int32_t));
  for (int32_t event = 0; event < load->n_events; event++)
    address_event(&loader, event, layer_starts + (int64_t)event * n_layers);
  store_addresses(&loader, loaded);
  load_measurements(&loader, &loaded->file);

  if (!loaded->file.particle && load_wants(load, HITS_OUT, "particle")) join_truth(&loader, loaded);
  load_if_wanted(load, PARTICLES_OUT, &particles_file, &loaded->particles);
  for (int32_t event = 0; loaded->particles.particle && event < load->n_events; event++)
    refuse_repeated_particles(load, &loaded->particles, event);
  load_if_wanted(load, TRUTH_OUT, &truth_file, &loaded->truth);
  load_if_wanted(load, TRUE_VERTICES_OUT, &true_vertices_file, &loaded->true_vertices);
}
