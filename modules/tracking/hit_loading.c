// Checks a batch of hits, and lays out what the back end needs of them.
#include "modules/tracking/hit_loading.h"

#include "kernels/tracking/hits.h"
#include "modules/tracking/hit_geometry.h"
#include "modules/tracking/hit_inspection.h"
#include "modules/tracking/hit_order.h"
#include "modules/tracking/hit_truth.h"

static void load_input_rows(RfLoad *load, const HitOrder *order, LoadedHits *loaded) {
  if (!order->sources && !order->file_rows) return;
  const Rows all = order->rows;
  int32_t *rows = rf_load_buffer(load, &loaded->input_row, all.count, sizeof *rows);
  for (int32_t event = 0, i = 0; event < all.n_events; event++)
    for (; i < all.offsets[event + 1]; i++) {
      const int32_t source = order->sources ? order->sources[i] : i;
      rows[i] = order->file_rows ? order->file_rows[source] : source - all.offsets[event];
    }
}

static void load_sensors(RfLoad *load, const int32_t *sensors, int32_t count, LoadedHits *loaded) {
  uint32_t all_bits = 0;
  for (int32_t i = 0; i < count; i++) all_bits |= (uint32_t)sensors[i];
  if (all_bits > UINT16_MAX) {
    memcpy(rf_load_buffer(load, &loaded->sensor, count, sizeof *sensors), sensors,
           (size_t)count * sizeof *sensors);
    return;
  }
  uint16_t *narrow = rf_load_buffer(load, &loaded->narrow_sensor, count, sizeof *narrow);
  for (int32_t i = 0; i < count; i++) narrow[i] = (uint16_t)sensors[i];
}

static void reorder(RfLoad *load, const HitOrder *order, void *values, size_t size) {
  if (!order->sources || !values) return;
  const size_t count = (size_t)order->rows.count;
  const char *before = rf_pool_copy(load->pool, values, count * size);
  for (size_t i = 0; i < count; i++) {
    const char *from = before + (size_t)order->sources[i] * size;
    if (size == sizeof(float)) // most columns; a copy of known size is no call
      memcpy((float *)values + i, from, sizeof(float));
    else
      memcpy((char *)values + i * size, from, size);
  }
}

static void refuse_negative(RfLoad *load, Rows rows, const float *variances, const char *name) {
  int32_t n_negative = 0, row = 0;
  for (int32_t i = 0; variances && i < rows.count; i++) n_negative += variances[i] < 0;
  if (!n_negative) return;
  while (variances[row] >= 0) row++;
  const int32_t event = event_of(rows, row);
  rf_load_reject(load, &hits_file, event, row - rows.offsets[event],
                 "the variance %s is negative: %g", name, (double)variances[row]);
}

// Only what some node reads or the pipeline stores travels to the back end.
static void load_measurements(RfLoad *load, const HitOrder *order, HitFile *file) {
  const HitsState *state = load->state;
  RfNames columns = rf_split_text(load->pool, "x y z iphi var_x var_y size_y", " ");
  const RfNames optional = rf_split_text(load->pool, "size_x charge status hit_id particle", " ");
  for (int i = 0; i < optional.count; i++)
    if (rf_load_wants(load, HITS_OUT, optional.items[i]))
      rf_add_name(load->pool, &columns, optional.items[i]);
  if (order->needs_modules) rf_add_name(load->pool, &columns, "module");
  if (rf_load_wants(load, HITS_OUT, "charge status"))
    rf_add_name(load->pool, &columns, "charge_and_status");
  if (state->needs_local || rf_load_wants(load, HITS_OUT, "x_local y_local"))
    rf_add_name(load->pool, &columns, "x_local y_local");
  rf_load_table(load, &hits_file, rf_join_names(load->pool, columns, " "), AS(HitFile, file));
  refuse_negative(load, order->rows, file->var_x, "var_x");
  refuse_negative(load, order->rows, file->var_y, "var_y");
  for (int32_t row = 0; file->charge && row < file->rows.count; row++)
    file->charge[row] = min_i32(file->charge[row], MAX_CHARGE);
  RfTable table;
  rf_table_from_view(&table, hits_file.type, AS(HitFile, file));
  for (int column = 0; column < hits_file.type->n_columns; column++)
    reorder(load, order, table.columns[column], hits_file.type->columns[column].size);
}

static void load_if_wanted(RfLoad *load, int output, const RfFileTable *table, RfViewAt view) {
  if (rf_load_wants(load, output, "*")) rf_load_table(load, table, "*", view);
}

static void load_truth(RfLoad *load, LoadedHits *loaded) {
  ParticleFile *particles = &loaded->particles;
  TrueVertices *vertices = &loaded->true_vertices;
  if (rf_load_wants(load, PARTICLES_OUT, "*")) {
    rf_load_table(load, &particles_file,
                  "particle pt eta phi px py pz vx vy vz secondary vertex n_hits",
                  AS(ParticleFile, particles));
    load_charges(load, &loaded->charges);
  }
  load_if_wanted(load, TRUTH_OUT, &truth_file, AS(Truth, &loaded->truth));
  load_if_wanted(load, TRUE_VERTICES_OUT, &true_vertices_file, AS(TrueVertices, vertices));
  check_particles(load, particles);
  centre_truth(particles, vertices, ((const HitsState *)load->state)->origin);
}

void load_hits(RfLoad *load) {
  LoadedHits *loaded = load->loaded;
  const HitsState *state = load->state;
  const int64_t n_starts = (int64_t)load->n_events * state->n_layers + 1;
  const HitOrder order =
      order_hits(load, rf_load_buffer(load, &loaded->layer_starts, n_starts, sizeof(int32_t)));
  const int32_t count = order.rows.count;
  load_input_rows(load, &order, loaded);
  if (order.sensors) load_sensors(load, order.sensors, count, loaded);
  load_measurements(load, &order, &loaded->file);
  if (!loaded->file.particle && rf_load_wants(load, HITS_OUT, "particle")) {
    int64_t *owners = rf_load_buffer(load, &loaded->joined_particle, count, sizeof *owners);
    find_owners_in_truth(load, owners);
    reorder(load, &order, owners, sizeof *owners);
  }
  load_truth(load, loaded);
  if (load->inspecting) inspect_hits(load, loaded);
}
