// Tables of pixels and of modules, sound and not, and pixels with truth.
#include <string.h>

#include "tests/pixels/small_detector.h"

#define RUN "run " SMALL " -o " DB

TEST_CASE(a_bad_pixel_fails_its_event_with_its_place) {
  static const char *const cases[][2] = {
      {"8,0,0,0,1", "module 8 is not among the 3 modules"},
      {"7,1,0,0,1", "the geometry has module 7 in 0"},
      {"7,2,0,0,1", "or set skip_other_layers"},
      {"7,0,40,0,1", "row 40, column 0 is outside module 7, which has 40 rows and 70 columns"},
      {"7,0,0,-1,1", "column -1 is outside"},
      {"7,0,65536,0,1", "row 65536, column 0 is outside"},
      {"7,0,0,0,-0.1", "the charge -0.1 is negative"},
      {"7,0,0,0,2147483647.5", "above the limit"},
  };
  write_small_detector();
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_file("in/pixels.csv", rf_text(test_pool,
                                        "event,module,layer,row,column,charge\n"
                                        "0,7,0,1,1,5\n1,7,0,1,1,5\n1,%s\n",
                                        cases[i][0]));
    const Outcome outcome = shell("$RECOFLOW " RUN " --batch 2");
    assert_int_equal(outcome.status, 3);
    assert_contains(outcome.err, "in/pixels.csv:4 (event 1, row 1)");
    assert_contains(outcome.err, cases[i][1]);
    assert_int_equal(counter("hits", "hits"), 1);
  }
}

TEST_CASE(charges_are_scaled_and_rounded_and_other_layers_may_be_skipped) {
  write_small_detector();
  write_file("in/pixels.csv", "module,layer,row,column,charge\n"
                              "7,0,1,1,0.04\n7,0,3,3,0.25\n55,9,500,500,1\n3,1,5,5,0.14\n");
  recoflow(RUN " --set 'digis.params={charge_scale: 10, skip_other_layers: true}'");
  assert_same_rows("SELECT pixel, module, charge, hit FROM pixels",
                   "VALUES (0, 7, 0, NULL), (1, 7, 3, 0), (2, NULL, NULL, NULL), (3, 3, 1, 1)");
  assert_int_equal(counter("digis", "skipped"), 1);
  assert_int_equal(counter("pixel_clusters", "masked"), 1);
  assert_contains(shell("$RECOFLOW " RUN " --set digis.skip_other_layers=true").err,
                  "set charge_scale");
}

TEST_CASE(yaml_gives_what_the_modules_lack_and_a_bad_grid_is_refused) {
  write_small_detector();
  write_file("in/pixels.csv", "module,row,column,charge\n7,1,1,5\n3,20,69,5\n");
  const char *expected = output_hash(SMALL);
  assert_refused("geometry/modules.csv:3|module 3: along x|40 pitches are no whole number of chips",
                 RUN " --set digis.big_pixels=true");
  assert_refused("module 7: along y|do not make 1 to 65535 pixels",
                 RUN " --set digis.pitch_y.a=1e-6");
  assert_contains(shell("$RECOFLOW " RUN " --set digis.thickness=0.3").err, "are in mm");
  assert_null(strstr(
      shell("$RECOFLOW " RUN " --set 'digis.params={thickness: 0.3, doubtful_thickness: 1}'").err,
      "are in mm"));
  assert_refused("no table 'modules'", "run small.yaml -g in -i in -o " DB);
  assert_int_equal(
      shell("cut -d, -f1-13 geometry/modules.csv >m && mv m geometry/modules.csv").status, 0);
  assert_refused("module 3: no column 'pitch_x'", RUN " --set digis.pitch_x.a=0.01");
  assert_string_equal(
      output_hash(SMALL " --set 'digis.params={pitch_x: 0.01, pitch_y: 0.02, thickness: 0.03}'"),
      expected);
  assert_int_equal(
      shell("cut -d, -f1,3- geometry/modules.csv >m && mv m geometry/modules.csv").status, 0);
  assert_refused("modules.csv|no column 'layer'", RUN);
}

TEST_CASE(exported_pixels_give_what_the_simulator_gave) {
  static const char *const pipelines[][2] = {{"cms-pixel-digis", ""},
                                             {"trackml-cells", "--set digis.tables=null"}};
  for (int i = 0; i < COUNT_OF(pipelines); i++) {
    const char *simulated =
        rf_text(test_pool, "%s --simulate 2 --set hits.simulation.pileup=3", pipelines[i][0]);
    recoflow("export %s --format npz -o out%d", simulated, i);
    assert_string_equal(
        output_hash("%s -g out%d/geometry -i out%d %s", pipelines[i][0], i, i, pipelines[i][1]),
        output_hash("%s", simulated));
  }
  assert_true(sql_real("hashes.db", "SELECT min(value) FROM metrics WHERE name = 'efficiency'") >
              0.85);
}

TEST_CASE(scan_and_tune_vary_the_pixel_threshold_against_truth) {
#define SIMULATED \
  "cms-pixel-digis --simulate 4 --set hits.simulation.pileup=3 --set " \
  "validation.reference_min_layers=0 -o " DB
  recoflow("scan " SIMULATED " --vary pixel_clusters.pixel_threshold=2000,20000");
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency' AND run = 1") >
              0.9);
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency' AND run = 2") <
              0.2);
  recoflow("tune " SIMULATED " --vary pixel_clusters.pixel_threshold=2000:30000 --points 12"
           " --maximize efficiency");
  recoflow("run tuned.yaml --simulate 4 -o tuned.db");
  assert_true(sql_real("tuned.db", "SELECT value FROM metrics WHERE name = 'efficiency'") > 0.9);
}

TEST_CASE(simulated_sensors_have_the_pitch_and_the_drift_that_the_source_reads) {
  recoflow("run trackml-cells --simulate 2 --set hits.simulation.pileup=3 -o " DB
           " --set 'digis.params={pitch_x: 0.004, pitch_y: {b2: 0.008}, shift_x: {b1: 0.02}}'");
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency'") > 0.85);
  assert_near(sql_real(DB, "SELECT value FROM metrics WHERE name = 'tip_pull_mean'"), 0, 0.3);
}

TEST_CASE(a_setting_of_the_simulator_is_never_hidden) {
  write_file("checked.yaml", recoflow("check cms-pixel-digis"));
  const char *options = "--simulate 1 --set hits.simulation.pileup=1";
  assert_string_equal(output_hash("checked.yaml %s", options),
                      output_hash("cms-pixel-digis %s", options));
  assert_refused("has no effect|set hits.simulation.pileup",
                 "run cms-pixel-digis %s --set shared.pileup=2", options);
}

TEST_CASE(the_commands_of_the_manual_run) {
  need_full_speed();
  assert_contains(run_page("pixels.md").out, "3 points on 4 events");
  // The page's last block of YAML, which gives CMS's layers other sensors.
  recoflow("run example.yaml --simulate 2 --set hits.simulation.pileup=10 -o " DB);
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency'") > 0.75);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_bad_pixel_fails_its_event_with_its_place),
      TEST(charges_are_scaled_and_rounded_and_other_layers_may_be_skipped),
      TEST(yaml_gives_what_the_modules_lack_and_a_bad_grid_is_refused),
      TEST(exported_pixels_give_what_the_simulator_gave),
      TEST(scan_and_tune_vary_the_pixel_threshold_against_truth),
      TEST(simulated_sensors_have_the_pitch_and_the_drift_that_the_source_reads),
      TEST(a_setting_of_the_simulator_is_never_hidden),
      TEST(the_commands_of_the_manual_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
