// The example of docs/tuning.md, on the reference events.
#include "tests/support/support.h"

TEST_CASE(tuning_the_trigger_cuts_the_fakes_on_events_it_has_not_seen) {
  need_reference_data();
  need_full_speed();
  recoflow("tune cms-pixel-hlt -g \"$DATA/cms-phase1\" -i \"$DATA/cms-phase1/ttbar-pu50\""
           " --train 0-7 --test 8-15 --points 100 -o out.db"
           " --vary selection.triplet_min_pt=0.5:0.9 --vary selection.triplet_max_tip=0.01:0.1"
           " --vary selection.chi2_scale=3:8 --vary doublets.doublet_pt_min=0.3:0.6"
           " --vary links.theta_cut_barrel=0.001:0.003"
           " --maximize efficiency --minimize fake_rate --require 'fake_rate<=0.065'");
  static const char score[] = "SELECT value FROM metrics JOIN tune_points USING (run)"
                              " WHERE chosen AND sample = 'test' AND name = '%s'";
  assert_true(sql_real("out.db", score, "efficiency") >= 0.9385);
  assert_true(sql_real("out.db", score, "fake_rate") <= 0.07);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(tuning_the_trigger_cuts_the_fakes_on_events_it_has_not_seen)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
