// The figures of docs/following.md, on events of ACTS and of the TrackML challenge.
#include "tests/validation/checks.h"

#define ACTS "acts-generic -g \"$DATA/acts\""

// Of a column of the found reference particles, in a range of |eta|.
static double quantile(const char *value, double share, double low, double high) {
  return sql_real("t.db",
                  "SELECT min(x) FROM (SELECT %s AS x, cume_dist() OVER (ORDER BY %s) AS share"
                  " FROM reference_particles p JOIN tracks t USING (run, event, track)"
                  " WHERE abs(p.eta) BETWEEN %g AND %g) WHERE share >= %g",
                  value, value, low, high, share);
}

static double width(const char *value) {
  return (quantile(value, 0.84, 0, 9) - quantile(value, 0.16, 0, 9)) / 2;
}

static void check_pulls(void) {
  static const char *const pulls[] = {
      "tip_residual / err_tip", "zip_residual / err_zip", "phi_residual / err_phi",
      "eta_residual * cosh(p.eta) / err_cot_theta", "pt_residual / t.pt / err_q_over_pt"};
  for (int i = 0; i < COUNT_OF(pulls); i++) assert_between(width(pulls[i]), 0.8, 1.15);
}

static void check_bias(int n_bins, double limit) {
  static const double edges[] = {0, 1, 1.5, 2, 2.5, 3};
  for (int bin = 0; bin < n_bins; bin++)
    assert_between(quantile("pt_residual", 0.5, edges[bin], edges[bin + 1]), -limit, limit);
}

TEST_CASE(top_pairs_at_pileup_200_are_found_whole) {
  need_full_speed();
  need_reference_data();
  run_quickly(ACTS " -i \"$DATA/acts/pu200\"");
  assert_in_range(denominator("efficiency"), 1650, 1660);
  assert_between(metric("full_efficiency"), 0.99, 1);
  assert_between(metric("hit_efficiency"), 0.985, 1);
  assert_between(metric("fake_rate"), 0, 0.002);
  assert_between(width("pt_residual"), 0.01, 0.015);
  check_pulls();
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM warnings"), 0);
}

TEST_CASE(so_they_are_with_3_percent_of_the_hits_missing) {
  need_full_speed();
  need_reference_data();
  assert_int_equal(
      shell("mkdir in && cd in && ln -s \"$DATA\"/acts/pu200/* . && for f in *-measurements.*;"
            " do zcat $f | awk 'NR %% 33' > ${f%%.gz} && rm $f; done")
          .status,
      0);
  run_quickly(ACTS " -i in --storage none");
  assert_between(metric("full_efficiency"), 0.975, 1);
}

TEST_CASE(the_solenoids_map_leaves_pt_without_bias) {
  need_reference_data();
  run_quickly(ACTS " -i \"$DATA/acts/solenoid\"");
  assert_between(metric("full_efficiency"), 0.99, 1);
  check_bias(5, 0.006);
  check_pulls();
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM warnings"), 0);
}

TEST_CASE(a_whole_trackml_event_is_found_without_bias) {
  need_full_speed();
  need_reference_data();
  run_quickly("trackml -g \"$DATA/trackml\" -i \"$DATA/trackml/full\"");
  assert_int_equal(denominator("efficiency"), 643);
  assert_between(metric("efficiency"), 0.965, 1);
  assert_between(metric("fake_rate"), 0, 0.05);
  check_bias(4, 0.01);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(top_pairs_at_pileup_200_are_found_whole),
                                     TEST(so_they_are_with_3_percent_of_the_hits_missing),
                                     TEST(the_solenoids_map_leaves_pt_without_bias),
                                     TEST(a_whole_trackml_event_is_found_without_bias)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
