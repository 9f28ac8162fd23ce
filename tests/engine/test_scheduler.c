// Scheduling never changes the output, and an event that cannot be done fails alone.
#include "tests/support/support.h"

#include <string.h>

#define SMALL_DEMO \
  "demo --simulate 7 --backend cpu --set hits.simulation.pileup=5 " SMALL_CALORIMETER

static const char *sums_of(int run) {
  return sql_text(
      "hashes.db",
      "SELECT (SELECT group_concat(tested || '/' || passed) FROM cutflow WHERE run = %d) ||"
      " (SELECT group_concat(numerator || '/' || denominator) FROM metrics WHERE run = %d) ||"
      " (SELECT group_concat(value) FROM counts WHERE run = %d)",
      run, run, run);
}

TEST_CASE(batches_threads_memory_and_debugging_change_nothing) {
  const char *expected = output_hash(SMALL_DEMO " --threads 1");
  const int64_t one_event =
      sql_int("hashes.db", "SELECT value FROM figures WHERE name = 'peak_memory'");
  const char *const ways[] = {
      "--threads 5", "--threads 2 --batch 3", "--threads 3 --batch 7 --debug poison,reverse",
      "--threads 2 --debug plain,separate",
      // Batches must be halved, and the largest event needs every lane's share.
      rf_text(test_pool, "--threads 3 --batch 7 --memory %lld", (long long)one_event)};
  for (int i = 0; i < COUNT_OF(ways); i++) {
    assert_string_equal(output_hash(SMALL_DEMO " %s", ways[i]), expected);
    assert_string_equal(sums_of(i + 2), sums_of(1));
  }
  assert_true(sql_int("hashes.db", "SELECT max(value) FROM figures WHERE name = 'peak_memory'") >
              one_event);
  assert_string_equal(output_hash(SMALL_DEMO " --no-cutflow"), expected);
  assert_string_equal(output_hash(SMALL_DEMO " --hash-nodes"), expected);
  assert_string_not_equal(output_hash(SMALL_DEMO " --seed 2"), expected);
}

TEST_CASE(a_halving_is_remembered) {
  static const char events[] = "cms-pf-hcal --simulate 96 --backend cpu --threads 1"
                               " --set rechits.simulation.soft_showers=5 --storage none";
  const char *expected = output_hash("%s --batch 4", events);
  const long long four =
      sql_int("hashes.db", "SELECT value FROM figures WHERE name = 'peak_memory'");
  assert_string_equal(output_hash("%s --batch 6 --memory %lld", events, four), expected);
  // The first eight are under way before the first is back.
  static const char read_again[] =
      "SELECT count(*) FROM (SELECT 1 FROM timings WHERE run = 2 AND"
      " node = 'read' AND batch %s GROUP BY batch HAVING count(*) > 1)";
  assert_true(sql_int("hashes.db", read_again, "< 8") > 0);
  assert_int_equal(sql_int("hashes.db", read_again, "> 8"), 0);
}

// Some events fail, each with the reason, and the others are as in run 1.
static void assert_only_some_fail(const char *option, const char *reason) {
  const Outcome outcome =
      shell("\"$RECOFLOW\" run " SMALL_DEMO " --batch 4 --threads 2 %s -o out.db", option);
  assert_int_equal(outcome.status, RF_FAILED_EVENTS);
  assert_contains(outcome.err, reason);
  const int64_t n_failed = sql_int(
      "out.db",
      "SELECT count(*) FROM events WHERE run = 2 AND status = 'failed' AND instr(message, '%s')",
      reason);
  assert_in_range(n_failed, 1, 6);
  assert_int_equal(sql_int("out.db",
                           "SELECT count(*) FROM events AS a JOIN events AS b USING (event, hash)"
                           " WHERE a.run = 1 AND b.run = 2"),
                   7 - n_failed);
  assert_int_equal(sql_int("out.db",
                           "SELECT count(*) FROM pf_clusters JOIN events USING (run, event)"
                           " WHERE status = 'failed'"),
                   0);
}

TEST_CASE(an_event_too_large_for_the_memory_fails_alone) {
  recoflow("run " SMALL_DEMO " --batch 1 -o out.db");
  const long long largest =
      sql_int("out.db", "SELECT value FROM figures WHERE name = 'peak_memory'");
  assert_only_some_fail(rf_text(test_pool, "--memory %lld", largest - 1), "--memory");
}

TEST_CASE(an_event_over_the_work_limit_fails_alone) {
  need_full_speed();
  recoflow("run " SMALL_DEMO " -o out.db");
  // The messages tell how much each event needs: raise the limit until some pass.
  long long limit = 1;
  while (
      shell("\"$RECOFLOW\" run " SMALL_DEMO " --set work_limit=%lld -o probe.db", limit).status &&
      sql_int("probe.db", "SELECT failed_events FROM runs ORDER BY run DESC") == 7)
    limit = sql_int("probe.db", "SELECT min(0 + substr(message, instr(message, ' '))) FROM events"
                                " WHERE run = (SELECT max(run) FROM runs)");
  assert_only_some_fail(rf_text(test_pool, "--set work_limit=%lld", limit), "work_limit");
}

TEST_CASE(each_chain_in_the_combined_graph_equals_the_chain_alone) {
  need_full_speed();
  static const char *const chains[][2] = {
      {"cms-pixel", "tracks track_hits vertices"},
      {"atlas-calo", "calo_clusters calo_cells"},
      {"cms-pf-hcal", "pf_clusters pf_fractions pf_multi_depth"}};
  recoflow("run all-chains --simulate 2 --threads 3 -o all.db");
  for (int c = 0; c < COUNT_OF(chains); c++) {
    recoflow("run %s --simulate 2 -o %d.db", chains[c][0], c);
    const RfNames tables = rf_split_text(test_pool, chains[c][1], " ");
    for (int t = 0; t < tables.count; t++) {
      const char *alone =
          recoflow("query %d.db 'SELECT * FROM %s' --format csv", c, tables.items[t]);
      assert_true(rf_split_text(test_pool, alone, "\n").count > 10);
      assert_true(rf_same_text(
          recoflow("query all.db 'SELECT * FROM %s' --format csv", tables.items[t]), alone));
    }
  }
}

TEST_CASE(sources_are_matched_by_event_number) {
  write_file("two.yaml",
             "extends: [atlas-calo, cms-pf-hcal]\nstore: [calo_clusters, pf_clusters]\n");
  const char *command = recoflow("export two.yaml --simulate 3 -o events --format npz");
  const char *bindings = rf_split_text(test_pool, strstr(command, "-g"), "\n").items[0];
  assert_string_equal(output_hash("two.yaml %s", bindings), output_hash("two.yaml --simulate 3"));

  recoflow("export cms-pf-hcal --simulate 2 -o events/rechits --format npz");
  assert_refused("event 2|missing from the source 'rechits'|rechits.optional=true",
                 "run two.yaml %s", bindings);
  assert_refused("no source 'rechit'|did you mean 'rechits'", "run two.yaml %s -i rechit=events",
                 bindings);
  recoflow("run two.yaml %s --set rechits.optional=true -o out.db", bindings);
  assert_string_equal(sql_text("out.db", "SELECT group_concat(DISTINCT event) FROM pf_clusters"),
                      "0,1");
  assert_string_equal(sql_text("out.db", "SELECT group_concat(DISTINCT event) FROM calo_clusters"),
                      "0,1,2");
}

TEST_CASE(a_simulated_event_depends_only_on_its_seed_and_number) {
  need_full_speed();
  recoflow("run " SMALL_DEMO " -o out.db");
  recoflow("run " SMALL_DEMO " --select 2,5-6 -o out.db");
  recoflow("run " SMALL_DEMO " --shard 1/3 -o out.db");
  static const char same[] = "SELECT group_concat(event)"
                             " FROM events AS a JOIN events AS b USING (event, hash)"
                             " WHERE a.run = 1 AND b.run = %d";
  assert_string_equal(sql_text("out.db", same, 2), "2,5,6");
  assert_string_equal(sql_text("out.db", same, 3), "2,3");
}

TEST_CASE(a_benchmark_is_a_run_with_the_same_output_and_parts_that_add_up) {
  const char *report = recoflow("bench cms-pf-hcal --simulate 3 --backend cpu --threads 2 --batch "
                                "2 --seconds 0.02 -o out.db");
  assert_contains(report, "cpu back end");
  assert_string_equal(sql_text("out.db", "SELECT output_hash FROM runs"),
                      output_hash("cms-pf-hcal --simulate 3"));
  assert_true(sql_int(
      "out.db",
      "SELECT abs(events / wall_s / value - 1) < 1e-9 FROM runs, figures WHERE name = 'rate'"));
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(name, ' ') FROM figures WHERE name LIKE 'time.%%'"),
      "time.download time.multi_depth time.pf_clusters time.pf_topo time.rechits");
  assert_true(sql_int("out.db",
                      "SELECT sum(value) <= (SELECT value FROM figures WHERE name = 'time')"
                      " FROM figures WHERE name LIKE 'time.%%'"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(batches_threads_memory_and_debugging_change_nothing),
      TEST(a_halving_is_remembered),
      TEST(an_event_too_large_for_the_memory_fails_alone),
      TEST(an_event_over_the_work_limit_fails_alone),
      TEST(each_chain_in_the_combined_graph_equals_the_chain_alone),
      TEST(sources_are_matched_by_event_number),
      TEST(a_simulated_event_depends_only_on_its_seed_and_number),
      TEST(a_benchmark_is_a_run_with_the_same_output_and_parts_that_add_up)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
