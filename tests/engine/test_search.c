// scan, tune and rerun.
#include <string.h>

#include "tests/support/support.h"

#define SMALL "cms-pixel-hlt --simulate 4 --set hits.simulation.pileup=5"
#define TUNE \
  "tune " SMALL \
  " --vary selection.triplet_min_pt=0.1:3 --vary 'doublets.z0_cut.*=2:12' --maximize efficiency " \
  "--minimize fake_rate"

TEST_CASE(each_point_of_a_grid_is_the_run_with_those_settings) {
  const char *table =
      recoflow("scan " SMALL
               " --vary doublets.phi_cut.b1_b2=100:301:3 --vary shared.min_hits=3,4 -o out.db");
  assert_contains(table, "fake_rate");
  assert_string_equal(
      sql_text("out.db",
               "SELECT group_concat(0 | value) FROM scan_points WHERE parameter LIKE 'doublets%%'"),
      "100,100,201,201,301,301");
  assert_string_equal(
      sql_text("out.db", "SELECT output_hash FROM runs WHERE run = 4"),
      output_hash(SMALL " --set doublets.phi_cut.b1_b2=201 --set shared.min_hits=4"));
  assert_int_equal(sql_int("out.db", "SELECT count(DISTINCT output_hash) FROM runs"
                                     " WHERE status = 'done' AND storage = 'none'"),
                   6);
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM metrics WHERE name = 'efficiency'"), 6);
}

TEST_CASE(a_point_that_changes_the_source_gets_events_of_its_own) {
  recoflow("scan " SMALL " --vary hits.simulation.pileup=2,5 -o out.db");
  assert_string_equal(sql_text("out.db", "SELECT output_hash FROM runs WHERE run = 1"),
                      output_hash(SMALL " --set hits.simulation.pileup=2"));
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(DISTINCT run) FROM timings WHERE node = 'read'"),
      "1");
}

TEST_CASE(points_may_be_listed_and_a_bad_one_stops_all) {
  write_file("points.yaml",
             "- {selection.chi2_coeff: [1, 2], fit.fit_rule: v11_2}\n- doublets.z0_cut: 3\n");
  recoflow("scan " SMALL " --points points.yaml -o out.db");
  assert_string_equal(
      sql_text("out.db", "SELECT output_hash FROM runs WHERE run = 1"),
      output_hash(SMALL " --set 'selection.chi2_coeff=[1, 2]' --set fit.fit_rule=v11_2"));
  assert_refused("doublets.z0_cut|out of range",
                 "scan " SMALL " --vary doublets.z0_cut=5,-5 -o out.db");
  assert_refused("did you mean 'doublets.z0_cut'",
                 "scan " SMALL " --vary doublets.z0cut=5 -o out.db");
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM runs"), 2);
}

TEST_CASE(a_point_keeps_the_quotes_of_an_expression) {
  write_file("mine.yaml",
             "nodes:\n  rows: {module: table, params: {name: rows}}\n"
             "  watch: {module: observables, inputs: {rows: rows}, params: {sums: {total: x}}}\n");
  write_file("rows.csv", "event,x\n0,1\n0,5\n");
  write_file("points.yaml",
             "- watch.sums: {total: \"max(x, 3)\"}\n- watch.sums.total: 'min(x, 3)'\n");
  recoflow("scan mine.yaml -i rows.csv --points points.yaml -o out.db");
  assert_string_equal(sql_text("out.db", "SELECT group_concat(value) FROM metrics"), "8.0,4.0");
}

TEST_CASE(a_warning_is_given_once_for_all_points) {
  recoflow("export cms-pixel --simulate 1 --set hits.simulation.pileup=0 -o in");
  const Outcome outcome =
      succeed("\"$RECOFLOW\" scan cms-pixel -i in --vary doublets.z0_cut=5,6,7");
  assert_contains(outcome.err, "no geometry (-g)");
  assert_int_equal(rf_split_text(test_pool, outcome.err, "\n").count, 1);
}

TEST_CASE(a_search_is_seeded_and_its_front_is_scored_on_other_events) {
  recoflow(TUNE " --points 16 -o out.db --write a.yaml");
  recoflow(TUNE " --points 16 -o again.db --write b.yaml --threads 1");
  static const char hashes[] = "SELECT group_concat(output_hash) FROM runs";
  assert_string_equal(sql_text("out.db", hashes), sql_text("again.db", hashes));
  sql_run("out.db", "CREATE VIEW scores AS"
                    " SELECT point, pareto, a.value AS efficiency, b.value AS fakes"
                    " FROM tune_points JOIN metrics AS a USING (run) JOIN metrics AS b USING (run)"
                    " WHERE sample = 'train' AND a.name = 'efficiency' AND b.name = 'fake_rate'");
  assert_int_equal(
      sql_int("out.db",
              "SELECT count(*) FROM scores AS s WHERE pareto = NOT EXISTS (SELECT 1 FROM scores"
              " WHERE efficiency >= s.efficiency AND fakes <= s.fakes"
              " AND (efficiency > s.efficiency OR fakes < s.fakes OR point < s.point))"),
      16);
  assert_string_equal(
      sql_text(
          "out.db",
          "SELECT group_concat(DISTINCT sample || event) FROM tune_points JOIN events USING (run)"),
      "train0,train1,test2,test3");
  assert_contains(shell("cat a.yaml").out, "cms-pixel-hlt");
  assert_string_equal(output_hash("a.yaml --simulate 4 --select 2-3"),
                      sql_text("out.db", "SELECT output_hash FROM runs JOIN tune_points USING (run)"
                                         " WHERE chosen AND sample = 'test'"));
}

TEST_CASE(a_search_that_makes_no_sense_is_refused) {
  assert_refused("event 1|both", TUNE " --train 0-1 --test 1-3");
  assert_refused("did you mean 'efficiency'", TUNE " --require 'eficiency>=0.9'");
  assert_refused("fit.fit_rule|not a number", TUNE " --vary fit.fit_rule");
  assert_refused("--write out.db|database", TUNE " -o out.db --write out.db");
  const Outcome unscored = shell("\"$RECOFLOW\" " TUNE " --points 2 --set work_limit=1");
  assert_int_equal(unscored.status, RF_FAILED);
  assert_contains(unscored.err, "no point has a value of efficiency: events failed");
  assert_refused("links.align_pt|must be from", TUNE " --vary links.align_pt=-1:1");
  assert_int_equal(shell("\"$RECOFLOW\" " TUNE " --points 2 --require 'efficiency>=2'").status,
                   RF_FAILED);
}

TEST_CASE(a_run_is_repeated_from_the_database_alone) {
  recoflow("export cms-pf-hcal --simulate 3 -o events");
  write_file("mine.yaml", "extends: cms-pf-hcal\nshared: {max_iterations: 3}\n");
  recoflow(
      "run mine.yaml -g events/geometry -i events --events 2 --set pf_topo.seed_et=0.2 -o out.db");
  const Outcome same =
      succeed("rm mine.yaml && mkdir away && cd away && \"$RECOFLOW\" rerun ../out.db:1");
  assert_contains(same.out, "output hash is the same");
  assert_string_equal(same.err, "");

  const Outcome moved =
      succeed("mv events moved && \"$RECOFLOW\" rerun out.db:1 -i moved -g moved/geometry");
  assert_string_equal(moved.err, "");

  recoflow("export cms-pf-hcal --simulate 3 --seed 2 -o events");
  const Outcome changed = shell("\"$RECOFLOW\" rerun out.db:1");
  assert_int_equal(changed.status, RF_FAILED);
  assert_contains(changed.err, "rechits.csv has changed");
  assert_contains(changed.out, "output hash differs");
}

TEST_CASE(a_scan_may_remove_a_node_and_shows_the_chain_that_changed) {
  write_file("two.yaml", "extends: [cms-pixel, cms-pf-hcal]\nstore: [tracks, pf_clusters]\n"
                         "nodes: {hits: {simulation: {pileup: 1}}}\n");
  recoflow("scan two.yaml --simulate 1 --vary 'fishbone=null,{}' -o out.db");
  assert_string_equal(sql_text("out.db", "SELECT output_hash FROM runs WHERE run = 1"),
                      output_hash("two.yaml --simulate 1 --set fishbone=null"));
  assert_string_equal(sql_text("out.db", "SELECT output_hash FROM runs WHERE run = 2"),
                      output_hash("two.yaml --simulate 1"));
  assert_refused("fishbone is a node", "scan two.yaml --simulate 1 --vary fishbone=1,2");
  const char *table = recoflow("scan two.yaml --simulate 1 --vary pf_topo.seed_et=0,5");
  assert_contains(table, "pf_clusters");
  assert_null(strstr(table, "tracks"));
}

TEST_CASE(a_point_of_a_search_on_some_events_can_be_repeated) {
  recoflow(TUNE " --shard 1/2 --train 0-2 --points 1 -o out.db");
  assert_contains(recoflow("rerun out.db:1"), "output hash is the same");
}

TEST_CASE(a_rerun_resumes_only_with_the_tables_that_it_began_with) {
  recoflow("run " SMALL " -o out.db");
  sql_run("out.db", "UPDATE runs SET status = 'interrupted'");
  assert_refused("run 1|--no-cutflow", "rerun out.db --resume --no-cutflow");
  assert_refused("run 1|--hash-nodes", "rerun out.db --resume --hash-nodes");
  recoflow("rerun out.db --resume");
  assert_string_equal(sql_text("out.db", "SELECT group_concat(status) FROM runs"), "done");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(each_point_of_a_grid_is_the_run_with_those_settings),
      TEST(a_point_that_changes_the_source_gets_events_of_its_own),
      TEST(points_may_be_listed_and_a_bad_one_stops_all),
      TEST(a_point_keeps_the_quotes_of_an_expression),
      TEST(a_warning_is_given_once_for_all_points),
      TEST(a_search_is_seeded_and_its_front_is_scored_on_other_events),
      TEST(a_search_that_makes_no_sense_is_refused),
      TEST(a_run_is_repeated_from_the_database_alone),
      TEST(a_scan_may_remove_a_node_and_shows_the_chain_that_changed),
      TEST(a_point_of_a_search_on_some_events_can_be_repeated),
      TEST(a_rerun_resumes_only_with_the_tables_that_it_began_with)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
