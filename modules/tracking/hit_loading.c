// Checks a batch of hits, and lays out what the back end needs of them.
#include "modules/tracking/hit_loading.h"

#include "modules/tracking/hit_geometry.h"
#include "modules/tracking/hit_inspection.h"
#include "modules/tracking/hit_location.h"

static void refuse_negative_variances(RfLoad *load, HitFile *file) {
  const MeasurementArgs args = {file->rows, file->var_x, file->var_y, file->charge,
                                load->first_bad};
  check_measurements(load->on, load->n_events, &args);
  const int32_t row = rf_load_bad_row(load);
  if (row < 0) return;
  const bool of_x = file->var_x && file->var_x[row] < 0;
  reject_hit(load, file->rows, row,
             rf_text(load->pool, "the variance %s is negative: %g", of_x ? "var_x" : "var_y",
                     (double)(of_x ? file->var_x : file->var_y)[row]));
}

// Only what some node reads or the pipeline stores travels to the back end.
static void load_measurements(RfLoad *load, HitFile *file) {
  const HitsState *state = load->state;
  RfNames columns = rf_split_text(load->pool, "x y z iphi var_x var_y size_y input_row", " ");
  const RfNames optional = rf_split_text(load->pool, "size_x charge status hit_id particle", " ");
  for (int i = 0; i < optional.count; i++)
    if (rf_load_wants(load, HITS_OUT, optional.items[i]))
      rf_add_name(load->pool, &columns, optional.items[i]);
  if (!state->index.n_modules) rf_add_name(load->pool, &columns, "module");
  if (rf_load_wants(load, HITS_OUT, "charge status"))
    rf_add_name(load->pool, &columns, "charge_and_status");
  if (state->needs_local || rf_load_wants(load, HITS_OUT, "x_local y_local"))
    rf_add_name(load->pool, &columns, "x_local y_local");
  rf_load_table(load, &hits_file, rf_join_names(load->pool, columns, " "), AS(HitFile, file));
  refuse_negative_variances(load, file);
}

void load_hits(RfLoad *load) {
  LoadedHits *loaded = load->loaded;
  RfLoad *near = rf_load_where(load, &hits_file);
  load_measurements(near, &loaded->file);
  load_locations(near, loaded);
  if (!loaded->file.particle && rf_load_wants(load, HITS_OUT, "particle"))
    find_owners_in_truth(load, rf_load_buffer(load, &loaded->joined_particle,
                                              loaded->file.rows.count, sizeof(int64_t)));
  load_truth(load, hit_truth_ports, &loaded->generated);
  if (rf_load_wants(load, TRUTH_OUT, "*"))
    rf_load_table(load, &truth_file, "*", AS(Truth, &loaded->truth));
  if (load->inspecting) inspect_hits(load, loaded);
}
