// Moments of clusters that are given cell by cell, on the grid of grid.h.
#include <math.h>

#include "modules/calo/moment_plan.h"
#include "tests/calo/grid.h"

#define PLAIN "cell,energy"
#define SIGNED "--set moments.abs_energy=false "

static const char *const every_moment[] = {
#define MOMENT(Type, name, unit, meaning, formula) #name,
#include "kernels/calo/moments.def"
};

TEST_CASE(means_and_fractions_of_three_cells) {
  measure_cells(PLAIN, "255,600 257,-300 455,100", "");
  assert_value("eng_pos", 1000);
  assert_value("first_eta", 0);
  assert_value("first_phi", 0.06);
  assert_value("center_x", 1620);
  assert_value("center_y", 30);
  assert_value("center_mag", hypot(1620, 30));
  assert_value("eng_frac_em", 0.9);
  assert_value("eng_frac_max", 0.6);
  assert_value("eng_frac_core", 0.7);
  assert_value("first_eng_dens", 0.46);
  assert_value("second_eng_dens", 0.244);
  assert_value("ptd", sqrt(0.46));
  assert_value("mass", sqrt(2 * 700 * 300 * (1 - 1600 / hypot(1600, 100))));
  assert_value("significance", 400 / sqrt(3e4));
  assert_value("cell_significance", 6);
  assert_value("cell_sig_sampling", 2);
}

TEST_CASE(without_abs_energy_negative_cells_give_no_shape) {
  measure_cells(PLAIN, "255,600 357,-700 55,200", SIGNED);
  assert_value("eng_pos", 800);
  assert_value("center_y", 0);
  assert_value("eng_frac_em", 0.75);
  assert_value("lateral + longitudinal + mass", 0);
  assert_value("cell_significance", -7);
  assert_value("cell_sig_sampling", 3);

  measure_cells(PLAIN, "255,-600 256,-300", SIGNED);
  assert_value("energy", -900);
  for (int i = 0; i < COUNT_OF(every_moment); i++) assert_value(every_moment[i], 0);
}

TEST_CASE(the_most_significant_cell_is_chosen_by_sampling_and_then_by_sign) {
  measure_cells(PLAIN, "255,500 355,-500", SIGNED);
  assert_value("cell_significance", -5);
  measure_cells(PLAIN, "255,500 256,-500", SIGNED);
  assert_value("cell_significance", 5);
}

TEST_CASE(degenerate_clusters_keep_the_axis_from_the_origin) {
  static const char *const shapes[] = {"277,500", "277,500 378,300", "277,500 378,300 166,200",
                                       "277,500 278,300 267,200 286,100",
                                       "155,1 255,2 355,3 455,4"};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    measure_cells(PLAIN, shapes[i], "");
    assert_value("abs(delta_phi) + abs(delta_theta) + delta_alpha", 0);
  }
  assert_value("second_r", 0);
  assert_value("second_lambda", 1e4);
  measure_cells(PLAIN, "277,500", "");
  assert_value("second_r + second_lambda + lateral + longitudinal + mass", 0);
}

// A cross about 257, whose principal axes are x, y and z. The centre is at (1600, 100, 0).
#define CROSS "257,400 157,200 357,200 256,100 258,100 247,50 267,50"

TEST_CASE(the_axis_is_the_principal_one_nearest_to_the_direction_from_the_origin) {
  measure_cells(PLAIN, CROSS, "");
  assert_value("delta_phi", atan2(100, 1600));
  assert_value("delta_theta", 0);
  assert_value("delta_alpha", atan2(100, 1600));
  assert_value("second_lambda", 400 * 1e4 / 1100);
  assert_value("second_r", 300 * 2500 / 1100.0);
  // The leading pair is 257 and 357, the higher of two equals.
  assert_value("lateral", 300 * 2500 / (300 * 2500 + 600 * 1600.0));
  assert_value("longitudinal", 200 / (200 + 600.0));
  // The entrance cell is 156, at phi 0.1.
  const double front = hypot(1500, 50) - 20;
  assert_value("center_lambda", 1600 - sqrt(front * front - 100 * 100));

  measure_cells(PLAIN, CROSS, "--set moments.max_axis_angle=3");
  assert_value("delta_alpha", atan2(100, 1600));
  assert_value("second_lambda", (400 * 1e4 * 256 + 200 * 2500) / 257 / 1100);
}

TEST_CASE(a_leading_cell_in_front_counts_as_at_the_minimum) {
  measure_cells(PLAIN, "55,300 355,100 555,200", "--set moments.min_l_longitudinal=10");
  const double centre = (300 * 300 + 100 * 0 - 200 * 200) / 600.0; // in front of 355
  const double halo = 100 * centre * centre;
  assert_value("longitudinal", halo / (halo + 300 * 100 + 200 * pow(200 + centre, 2)));
}

TEST_CASE(the_depth_is_measured_from_the_first_face_that_covers_the_centre) {
  // FCAL1 has a plane face. The centre is at eta 0.125, where its entrance cell has z = 50.
  measure_cells(PLAIN, "295,500", "--set 'moments.entrance_samplings=[EME1, FCAL1, EMB1]'");
  assert_value("center_lambda", (200 - 30) / 200.0 * hypot(1600, 200));
  measure_cells(PLAIN, "55,500", "");
  assert_value("center_lambda", 80);
  measure_cells(PLAIN, "295,500", "--set moments.entrance_samplings=EME1");
  assert_value("center_lambda", 0);
}

TEST_CASE(isolation_is_the_free_part_of_the_rim) {
  write_rows("cells", PLAIN, "255,300 256,300 355,400 155,-50 257,10 247,10 344,10");
  write_rows("members", "cluster,cell,weight",
             "0,255,1 0,256,1 0,355,1 0,155,1 1,257,1 1,247,1 2,344,0.75 0,344,0.25");
  run_on_grid("atlas-calo-moments");
  // The rim has 10 cells in EMB2, of which 2 are taken, and 8 in EMB3, of which 1 is.
  assert_value("isolation", (600 * 0.8 + 402.5 * 0.875) / 1002.5);
  assert_near(sql_real(GRID_DB, "SELECT isolation FROM calo_clusters WHERE cluster = 1"), 0.9,
              1e-6);
}

TEST_CASE(the_rim_follows_links_from_the_outside_in) {
  write_grid((Grid){.more_links = "201,200,0 202,200,0 200,203,1", .only_more_links = true});
  write_rows("cells", PLAIN, "200,300 201,10 203,10");
  write_rows("members", "cluster,cell", "0,200 1,201 1,203");
  run_on_grid("atlas-calo-moments");
  assert_value("isolation", 0.5);
}

TEST_CASE(quality_without_a_provenance_word) {
  measure_cells(
      "cell,energy,time,quality",
      "255,300,1,4001 256,100,1,4000 257,400,0,9000 455,100,0,10 456,200,1,20 457,900,1,255", "");
  assert_value("badlarq_frac", 300 / 2000.0);
  assert_value("avg_lar_q", 4000.9);
  assert_value("avg_tile_q", 18);
}

TEST_CASE(quality_and_bad_cells_with_a_provenance_word) {
  // 8192 is timed and 2048 bad in LAr. In tile 128 is timed, and 2056 both channels dead.
  measure_cells("cell,energy,time,quality,provenance",
                "255,300,0,5000,8192 256,100,9,6000,0 257,-200,0,9000,10240 258,0,0,0,2048 "
                "455,100,10,2565,128 456,200,7,1300,2048 457,300,0,1535,0 458,400,0,257,2056",
                SIGNED);
  assert_value("n_bad_cells", 3);
  assert_value("n_bad_cells_corr", 2);
  assert_value("eng_bad_cells", 200);
  assert_value("bad_cells_corr_e", 200);
  assert_value("badlarq_frac", 300 / 1200.0);
  assert_value("avg_lar_q", 5000);
  assert_value("avg_tile_q", (10 + 4 * 20) / 5.0);
  assert_value("time", 10 / 14.0);
}

TEST_CASE(high_voltage_corrections_and_the_inner_wheel_come_from_the_geometry) {
  write_file("grid/cells.csv", "sampling,x,y,z,eta,phi,hv_correction\n"
                               "6,500,0,4000,2.6,0,1.3\n6,500,0,4000,-2.6,0,0.7\n"
                               "6,500,0,4000,2.5,0,1.1\n7,500,0,4000,2.6,0,100\n"
                               "12,500,0,4000,2.6,0,2\n");
  measure_cells(PLAIN, "0,100 1,-20 2,1 3,1 4,1",
                "--set 'moments.moments=[eng_bad_hv_cells, n_bad_hv_cells]'");
  assert_value("eng_bad_hv_cells", 120);
  assert_value("n_bad_hv_cells", 2);
  assert_value("n_cells_eme2_inner", 2);
}

TEST_CASE(each_sampling_has_a_row) {
  write_file("layers.yaml", "extends: atlas-calo-moments\nstore: [calo_samplings]\n");
  write_rows("cells", PLAIN, "255,100 277,-300 455,-50 456,-50 166,0");
  write_rows("members", "cluster,cell", "4,255 4,277 4,455 4,456 4,166");
  run_on_grid("layers.yaml");
  assert_string_equal(
      sql_text(GRID_DB, "SELECT group_concat(printf('%%d/%%d: %%d %%g %%.3g %%.3g %%g %%.3g %%.3g',"
                        " cluster, sampling, n_cells, energy, eta, phi, max_energy, max_eta,"
                        " max_phi), ' | ') FROM calo_samplings"),
      "4/1: 1 0 0 0 0 0 0 | 4/2: 2 -200 0.15 0.15 100 0 0 | 4/12: 2 -100 0 0.05 -50 0 0.1");
}

TEST_CASE(a_moment_does_not_depend_on_which_others_are_chosen) {
  const char *yaml = "extends: atlas-calo\nnodes:\n", *stored = "moments";
  for (int i = 0; i < COUNT_OF(every_moment); i++) {
    yaml = rf_text(
        test_pool,
        "%s  only_%s: {module: moments, inputs: {clusters: split}, params: {moments: %s}}\n", yaml,
        every_moment[i], every_moment[i]);
    stored = rf_text(test_pool, "%s, only_%s", stored, every_moment[i]);
  }
  write_file("each.yaml", rf_text(test_pool, "%sstore: [%s]\n", yaml, stored));
  recoflow("run each.yaml --simulate 1 --debug poison -o each.db");
  const int64_t n_clusters =
      sql_int("each.db", "SELECT count(*) FROM calo_clusters WHERE node = 'moments'");
  assert_true(n_clusters > 20);
  for (int i = 0; i < COUNT_OF(every_moment); i++) {
    const char *moment = every_moment[i], *another = every_moment[i ? i - 1 : 1];
    assert_int_equal(sql_int("each.db",
                             "SELECT count(*) FROM calo_clusters a JOIN calo_clusters b"
                             " USING (event, cluster) WHERE a.node = 'moments' AND"
                             " b.node = 'only_%s' AND a.%s = b.%s AND b.%s IS NULL",
                             moment, moment, moment, another),
                     n_clusters);
  }
}

static MomentPlan plan_for(const char *moment) {
  MomentPlan plan = basic_moment_plan();
  add_moment_to_plan(&plan, moment);
  return plan;
}

TEST_CASE(a_plan_has_only_the_passes_and_loads_that_it_needs) {
  const MomentPlan eta = plan_for("first_eta");
  assert_true(eta.n_passes == 1 && eta.cell.eta && eta.cluster.eta);
  assert_false(eta.cell.noise || eta.cell.position || eta.cell.volume || eta.cluster.phi);
  assert_false(eta.samplings || eta.rims || eta.entrances);
  assert_true(plan_for("significance").cell.noise);
  assert_true(plan_for("eng_frac_core").samplings && !plan_for("eng_frac_core").rims);
  assert_true(plan_for("isolation").rims);
  assert_true(plan_for("center_lambda").entrances);
  assert_int_equal(plan_for("center_mag").n_passes, 1);
  assert_int_equal(plan_for("delta_phi").n_passes, 2);
  assert_int_equal(plan_for("lateral").n_passes, 3);
}

static void plan_formula(void *formula) {
  MomentPlan plan = basic_moment_plan();
  add_formula_to_plan(&plan, formula);
}

TEST_CASE(a_formula_that_hides_its_needs_is_refused) {
  char hiding[][20] = {"width_of(cluster)", "cluster -> xx", "cluster-> xx", "depth_of(&cell)"};
  char plain[] = "width_of(cluster->xx, cluster->axis.direction)";
  RfFailure failure;
  assert_true(rf_attempt(plan_formula, plain, &failure));
  for (int i = 0; i < COUNT_OF(hiding); i++) {
    assert_false(rf_attempt(plan_formula, hiding[i], &failure));
    assert_contains(failure.message, hiding[i]);
  }
}

TEST_CASE(an_unknown_moment_gets_a_suggestion) {
  assert_refused("second_lamda|second_lambda",
                 "check atlas-calo --set moments.moments=second_lamda");
  assert_refused("center_lambda|entrance_samplings",
                 "run atlas-calo --simulate 1 --set 'moments.entrance_samplings=[]'");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(means_and_fractions_of_three_cells),
      TEST(without_abs_energy_negative_cells_give_no_shape),
      TEST(the_most_significant_cell_is_chosen_by_sampling_and_then_by_sign),
      TEST(degenerate_clusters_keep_the_axis_from_the_origin),
      TEST(the_axis_is_the_principal_one_nearest_to_the_direction_from_the_origin),
      TEST(a_leading_cell_in_front_counts_as_at_the_minimum),
      TEST(the_depth_is_measured_from_the_first_face_that_covers_the_centre),
      TEST(isolation_is_the_free_part_of_the_rim),
      TEST(the_rim_follows_links_from_the_outside_in),
      TEST(quality_without_a_provenance_word),
      TEST(quality_and_bad_cells_with_a_provenance_word),
      TEST(high_voltage_corrections_and_the_inner_wheel_come_from_the_geometry),
      TEST(each_sampling_has_a_row),
      TEST(a_moment_does_not_depend_on_which_others_are_chosen),
      TEST(a_plan_has_only_the_passes_and_loads_that_it_needs),
      TEST(a_formula_that_hides_its_needs_is_refused),
      TEST(an_unknown_moment_gets_a_suggestion),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
