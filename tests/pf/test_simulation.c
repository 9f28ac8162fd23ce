// Simulated events, and the scoring of clusters against true showers.
#include <math.h>

#include "tests/pf/grid.h"

static double metric(const char *name) {
  return sql_real(DB, "SELECT value FROM metrics WHERE name = '%s' ORDER BY run DESC", name);
}

TEST_CASE(every_pipeline_finds_the_simulated_showers) {
  static const char *const pipelines[] = {
      "cms-pf-hcal", "cms-pf-hcal-trigger", "cms-pf-hcal-run1",  "cms-pf-ecal",
      "atlas-calo",  "atlas-calo-offline",  "atlas-calo-trigger"};
  for (int i = 0; i < COUNT_OF(pipelines); i++) {
    recoflow("run %s --simulate 10 -o " DB, pipelines[i]);
    assert_true(metric("shower_efficiency") > 0.9);
    assert_near(metric("response"), 1, 0.3);
  }
}

TEST_CASE(an_event_depends_on_its_seed_and_number_alone) {
  recoflow("run cms-pf-hcal --simulate 4 --seed 5 -o " DB);
  recoflow("run cms-pf-hcal --simulate 2 --seed 5 --batch 2 -o " DB);
  recoflow("run cms-pf-hcal --simulate 2 --seed 6 -o " DB);
  assert_int_equal(sql_int(DB, "SELECT count(DISTINCT hash) FROM events WHERE run < 3"), 4);
  assert_int_equal(sql_int(DB, "SELECT count(DISTINCT hash) FROM events"), 6);
}

// At 100 GeV, a stochastic term of 0.5 is a resolution of 5%. 400 showers measure it to 4% of that.
TEST_CASE(the_resolution_is_the_simulated_one) {
  write_file("clean.yaml", "extends: cms-pf-hcal\n"
                           "nodes:\n"
                           "  rechits:\n"
                           "    simulation: {soft_showers: 0, shower_min_energy: 100, "
                           "shower_max_energy: 100, shower_max_eta: 1, hard_showers: 10}\n"
                           "  pf_validation:\n"
                           "    params: {shower_isolation: 0.6, match_radius: 0.3}\n");
  recoflow("run clean.yaml --simulate 80 -o " DB);
  assert_near(metric("shower_efficiency"), 1, 0);
  assert_near(metric("resolution"), 0.05, 0.008);
  assert_near(metric("response"), 0.97, 0.03); // the thresholds take a few GeV
}

TEST_CASE(a_bad_toy_calorimeter_is_refused) {
  static const char *const cases[][2] = {
      {"cell_layers.hb1.eta_min=2", "hb1|eta_min must be below eta_max"},
      {"cell_layers.he1.eta_min=0", "he1|endcap"},
      {"cell_layers.he1.continues=hb0", "he1|hb0"},
      {"shower_min_energy=1000", "shower_min_energy"},
      {"cell_layers.he1.layer=9", "depth 9|pf_layers"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_refused(cases[i][1],
                   "run cms-pf-hcal --simulate 1 -o " DB " --set rechits.simulation.%s",
                   cases[i][0]);
}

// All at eta 0, where column n is at phi = (n - 36) * 5 degrees. Shower 0 is on the seam, with
// clusters of 6 and 2 GeV in its cone, and shower 1 has one of 24 GeV. Shower 2 has none, shower 3
// is too soft, and showers 4 and 5 are too close to each other.
static void write_event_with_truth(void) {
  write_grid((Grid){.columns = 72, .rows = 1, .cylinder = true});
  write_hits("0,71,6,0\n0,1,2,0\n0,36,24,0\n0,54,0.5,0\n0,18,9,0\n");
  write_file("hits/showers.csv", "event,energy,eta,phi,electromagnetic\n"
                                 "0,10,0,3.1415927,0\n0,20,0,0,1\n0,30,1.2,0,0\n"
                                 "0,0.5,0,1.57,0\n0,9,0,-1.57,0\n0,9,0.3,-1.57,0\n");
}

TEST_CASE(metrics_follow_the_matches) {
  write_event_with_truth();
  run_on_grid("");
  assert_string_equal(listed("is_reference || ':' || n_clusters", "shower_matches"),
                      "1:2 1:1 1:0 0:1 0:1 0:0");
  assert_near(sql_real(DB, "SELECT delta_phi FROM shower_matches WHERE shower = 0"), -M_PI / 72,
              1e-5);
  assert_near(metric("shower_efficiency"), 2.0 / 3, 1e-12);
  assert_near(metric("response"), (0.8 + 1.2) / 2, 1e-12);
  assert_string_equal(
      listed("axis || ' ' || low || ' ' || numerator || '/' || denominator",
             "metric_bins WHERE name = 'shower_efficiency' AND denominator ORDER BY axis, low"),
      "energy 10.0 1/1 energy 20.0 1/2 eta 0.0 2/2 eta 1.0 0/1");
}

TEST_CASE(the_selection_and_the_matching_rule_are_parameters) {
  write_event_with_truth();
  run_on_grid("--set pf_validation.match_rule=leading --set pf_validation.shower_kinds=hadronic "
              "--set pf_validation.shower_within_eta=1");
  assert_near(metric("shower_efficiency"), 1, 0);
  assert_near(metric("response"), 0.6, 1e-12);
}

TEST_CASE(without_truth_validation_skips_itself_and_the_output_is_the_same) {
  write_event_with_truth();
  const char *hash = output_hash(ON_GRID);
  assert_int_equal(remove("hits/showers.csv"), 0);
  run_on_grid("");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM metrics"), 0);
  assert_string_equal(sql_text(DB, "SELECT output_hash FROM runs"), hash);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(every_pipeline_finds_the_simulated_showers),
      TEST(an_event_depends_on_its_seed_and_number_alone),
      TEST(the_resolution_is_the_simulated_one),
      TEST(a_bad_toy_calorimeter_is_refused),
      TEST(metrics_follow_the_matches),
      TEST(the_selection_and_the_matching_rule_are_parameters),
      TEST(without_truth_validation_skips_itself_and_the_output_is_the_same),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
