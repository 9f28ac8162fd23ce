// A fault in one event fails that event alone, in every chain, and leaves no trace in the sums.

#include "tests/support/support.h"

#define FEW_COLLISIONS "--set hits.simulation.pileup=2"

// Changes a field of the first row of each event for which awk's `events` holds.
static void spoil(const char *path, const char *events, int field, const char *value) {
  succeed("awk -F, -v OFS=, 'NR > 1 && (%s) && !seen[$1]++ {$%d = \"%s\"} 1'"
          " %s >spoilt && mv spoilt %s",
          events, field, value, path, path);
}

static const char *results(const char *database) {
  return recoflow("query %s --format csv \""
                  "SELECT event, hash FROM events WHERE run = :run AND status = 'done';"
                  "SELECT event, node, name, value FROM counts WHERE run = :run;"
                  "SELECT node, key, cut, tested, passed FROM cutflow WHERE run = :run;"
                  "SELECT node, name, numerator, denominator FROM metrics WHERE run = :run\"",
                  database);
}

static void assert_only_event_2_fails(const char *arguments, const char *cause) {
  recoflow("run %s --select 0,1,3,4 -o sound.db", arguments);
  static const char *const machines[] = {"--batch 1 --threads 1", "--batch 4 --threads 2",
                                         "--batch 4 --storage columns"};
  for (int i = 0; i < COUNT_OF(machines); i++) {
    const Outcome outcome = shell("$RECOFLOW run %s %s -o a.db", arguments, machines[i]);
    assert_int_equal(outcome.status, RF_FAILED_EVENTS);
    assert_contains(outcome.err, "1 event failed; the first is event 2");
    assert_contains(sql_text("a.db", "SELECT message FROM events WHERE event = 2"), cause);
    assert_string_equal(results("a.db"), results("sound.db"));
  }
}

TEST_CASE(a_negative_variance_fails_its_event) {
  const char *arguments = save_simulation("cms-pixel " FEW_COLLISIONS, 5);
  spoil("in/hits.csv", "$1 == 2", 9, "-1");
  assert_only_event_2_fails(arguments, "hits.csv");
}

TEST_CASE(an_unknown_cell_fails_its_event) {
  const char *arguments = save_simulation("atlas-calo " SMALL_CALORIMETER, 5);
  spoil("in/cells.csv", "$1 == 2", 2, "99999999");
  assert_only_event_2_fails(arguments, "99999999");
}

TEST_CASE(an_event_that_fails_in_one_chain_counts_in_none) {
  write_file("two.yaml", "extends: [cms-pixel, cms-pf-hcal]\nstore: [tracks, pf_clusters]\n");
  const char *arguments = save_simulation("two.yaml " FEW_COLLISIONS, 5);
  spoil("in/rechits/rechits.csv", "$1 == 2", 2, "99999999");
  assert_only_event_2_fails(arguments, "99999999");

  const Outcome scan = shell("$RECOFLOW scan %s --vary doublets.z0_cut=8,12 -o s.db", arguments);
  assert_int_equal(scan.status, RF_FAILED_EVENTS);
  assert_string_equal(sql_text("s.db", "SELECT group_concat(failed_events) FROM runs"), "1,1");
}

TEST_CASE(only_a_fault_of_every_event_stops_the_run) {
  const char *arguments = save_simulation("cms-pf-hcal", 5);
  spoil("in/rechits.csv", "$1 < 4", 2, "99999999");
  assert_int_equal(shell("$RECOFLOW run %s -o a.db", arguments).status, RF_FAILED_EVENTS);
  assert_int_equal(sql_int("a.db", "SELECT event FROM events WHERE status = 'done'"), 4);
  spoil("in/rechits.csv", "$1 == 4", 2, "99999999");
  assert_refused("rechits.csv:2|99999999", "run %s -o a.db", arguments);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(a_negative_variance_fails_its_event),
                                     TEST(an_unknown_cell_fails_its_event),
                                     TEST(an_event_that_fails_in_one_chain_counts_in_none),
                                     TEST(only_a_fault_of_every_event_stops_the_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
