// Filters, and storing only what they accept.
#include "tests/support/support.h"

static const char triggers[] =
    "extends: [cms-pixel, cms-pf-hcal]\n"
    "nodes:\n"
    "  hits: {simulation: {pileup: 3}}\n"
    "  stiff:\n"
    "    module: filter\n"
    "    inputs: {rows: vertices.tracks}\n"
    "    params:\n"
    "      min_rows: 7\n"
    "      ranges: {pt: {min: 5}, eta: {max: 1.5, absolute: yes},\n"
    "               charge: {max: -1}, vertex: {max: 0}}\n"
    "  hot: {module: filter, inputs: {rows: pf_clusters}, params: {ranges: {energy: {min: 60}}}}\n";

TEST_CASE(decisions_are_those_of_the_same_cuts_in_sql) {
  write_file("mine.yaml", rf_text(test_pool, "%sstore: [tracks]\n", triggers));
  recoflow("run mine.yaml --simulate 12 --batch 5 -o out.db");
  assert_int_equal(
      sql_int(
          "out.db",
          "SELECT count(*) FROM decisions AS d WHERE node = 'stiff' AND accepted = (n_rows >= 7)"
          " AND n_rows = (SELECT count(*) FROM tracks WHERE event = d.event AND pt >= 5"
          " AND abs(eta) <= 1.5 AND charge <= -1 AND vertex <= 0)"),
      12);
  const int64_t accepted =
      sql_int("out.db", "SELECT sum(accepted) FROM decisions WHERE node = 'stiff'");
  assert_in_range(accepted, 1, 11);
  assert_int_equal(
      sql_int("out.db", "SELECT passed FROM cutflow WHERE node = 'stiff' AND cut = 'pt'"),
      sql_int("out.db", "SELECT count(*) FROM tracks WHERE pt >= 5"));
  assert_contains(recoflow("query out.db trigger_rates --format csv"),
                  rf_text(test_pool, "stiff,12,%lld,", (long long)accepted));
  assert_contains(recoflow("query out.db trigger_overlaps --format csv"), "hot,stiff,");
}

TEST_CASE(a_table_of_any_branch_can_be_limited_to_accepted_events) {
  write_file(
      "mine.yaml",
      rf_text(test_pool, "%sstore: [tracks, {table: pf_clusters, when: stiff}]\n", triggers));
  recoflow("run mine.yaml --simulate 12 -o out.db");
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(DISTINCT event) FROM pf_clusters"),
      sql_text("out.db",
               "SELECT group_concat(event) FROM decisions WHERE node = 'stiff' AND accepted"));
  assert_int_equal(sql_int("out.db", "SELECT count(DISTINCT event) FROM tracks"), 12);
  recoflow("run mine.yaml --simulate 12 --storage none -o out.db");
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM decisions WHERE run = 2"), 24);
}

TEST_CASE(a_wrong_range_is_refused) {
  write_file("mine.yaml", triggers);
  assert_refused("hot.ranges.enrgy|did you mean 'energy'",
                 "check mine.yaml --set hot.ranges.enrgy.min=1");
  assert_refused("hot.ranges.energy|min is above max",
                 "check mine.yaml --set hot.ranges.energy.max=1");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(decisions_are_those_of_the_same_cuts_in_sql),
                                     TEST(a_table_of_any_branch_can_be_limited_to_accepted_events),
                                     TEST(a_wrong_range_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
