// Copies of a chain: each gives what the chain gives alone, and has settings and wires of its own.
#include "tests/support/support.h"

#define EVENTS "--simulate 2 --set hits.simulation.pileup=2 -o out.db"

static const char two_searches[] = "extends: cms-pixel\n"
                                   "include:\n"
                                   "  short:\n"
                                   "    extends: [chains/pixel-tracking, chains/cmssw-quirks]\n"
                                   "    inputs: {hits: hits}\n"
                                   "    shared: {min_hits: 3}\n"
                                   "    nodes: {doublets: {params: {z0_cut: 8}}, fishbone: null}\n"
                                   "store: [tracks]\n";

static const char *digest(const char *table, const char *column, int run, const char *node) {
  const char *text = sql_text("out.db",
                              "SELECT count(*) || ' ' || sum(%s) FROM %s"
                              " WHERE run = %d AND node = '%s'",
                              column, table, run, node);
  assert_non_null(text);
  return text;
}

static const char *owners(int run, const char *name, double value) {
  return sql_text("out.db",
                  "SELECT group_concat(node) FROM (SELECT DISTINCT node FROM cuts"
                  " WHERE run = %d AND name = '%s' AND value = %g ORDER BY node)",
                  run, name, value);
}

static void assert_both_calorimeters_are_as_alone(void) {
  static const char *const tables[][2] = {{"pf_clusters", "energy"}, {"pf_fractions", "fraction"}};
  for (int i = 0; i < COUNT_OF(tables); i++) {
    const char *table = tables[i][0], *column = tables[i][1];
    assert_string_equal(digest(table, column, 3, "ecal_pf_clusters"),
                        digest(table, column, 1, "pf_clusters"));
    assert_string_equal(digest(table, column, 3, "hcal_multi_depth"),
                        digest(table, column, 2, "multi_depth"));
    assert_int_equal(sql_int("out.db", "SELECT count(DISTINCT node) FROM %s WHERE run = 3", table),
                     2);
  }
}

TEST_CASE(ecal_and_hcal_combine_simulated_and_from_files) {
  need_full_speed();
  recoflow("run cms-pf-ecal --simulate 1 -o out.db");
  recoflow("run cms-pf-hcal --simulate 1 -o out.db");
  recoflow("run cms-pf --simulate 1 -o out.db");
  assert_both_calorimeters_are_as_alone();
  recoflow("export cms-pf --simulate 1 --format npz -o files");
  assert_string_equal(
      output_hash("cms-pf -g ecal_rechits=files/ecal_rechits/geometry"
                  " -i ecal_rechits=files/ecal_rechits -i hcal_rechits=files/hcal_rechits"
                  " -g hcal_rechits=files/hcal_rechits/geometry"),
      sql_text("out.db", "SELECT output_hash FROM runs WHERE run = 3"));
}

TEST_CASE(a_copy_is_its_chain_with_its_own_settings) {
  write_file("two.yaml", two_searches);
  recoflow("run cms-pixel " EVENTS);
  recoflow("run cms-pixel --set shared.min_hits=3 --set doublets.z0_cut=8 --set "
           "fishbone=null " EVENTS);
  recoflow("run two.yaml " EVENTS);
  assert_string_equal(digest("tracks", "pt", 3, "vertices"), digest("tracks", "pt", 1, "vertices"));
  assert_string_equal(digest("tracks", "pt", 3, "short_vertices"),
                      digest("tracks", "pt", 2, "vertices"));
  assert_string_not_equal(digest("tracks", "pt", 1, "vertices"),
                          digest("tracks", "pt", 2, "vertices"));
  assert_contains(recoflow("rerun out.db:3"), "output hash is the same");
}

TEST_CASE(settings_reach_one_copy_and_null_removes_it) {
  write_file("two.yaml", two_searches);
  recoflow("run two.yaml --set short.shared.max_curvature=0.125 --set short_doublets.z0_cut=7"
           " --set 'store=[short_track_hits]' " EVENTS);
  assert_string_equal(owners(1, "max_curvature", 0.125), "short_links");
  assert_string_equal(owners(1, "z0_cut", 7), "short_doublets");
  assert_string_equal(sql_text("out.db", "SELECT group_concat(DISTINCT node) FROM track_hits"),
                      "short_vertices");
  assert_string_equal(recoflow("check two.yaml --set short=null"),
                      recoflow("check cms-pixel --set 'store=[tracks]'"));
  assert_contains(recoflow("check cms-pf-hcal --set include.ecal=cms-pf-ecal"), "ecal_pf_topo:");
}

TEST_CASE(scan_and_tune_vary_a_copy) {
  write_file("two.yaml", two_searches);
  recoflow("scan two.yaml --vary short.shared.max_curvature=0.125,0.25 " EVENTS);
  assert_string_equal(owners(2, "max_curvature", 0.25), "short_links");
  recoflow("scan two.yaml --vary 'short=null,{}' " EVENTS);
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(run) FROM nodes WHERE node = 'short_fit'"), "1,2,4");
  recoflow("tune two.yaml --vary short.shared.max_curvature=0.01:0.03 --points 3"
           " --vary short_doublets.z0_cut=9:12 --maximize short_validation.efficiency"
           " --minimize short_validation.fake_rate --set short.shared.align_pt=0.625 " EVENTS);
  assert_contains(recoflow("check tuned.yaml"), "align_pt: 0.625");
}

TEST_CASE(copies_hold_copies) {
  write_file("two.yaml", two_searches);
  write_file("four.yaml", "include: {a: two.yaml, b: two.yaml}\n");
  recoflow("run four.yaml --simulate 1 --set a_hits.simulation.pileup=0"
           " --set b_hits.simulation.pileup=0 --set b.shared.align_pt=0.25"
           " --set b.short.shared.align_pt=0.125 -o out.db");
  assert_string_equal(owners(1, "align_pt", 0.25), "b_links");
  assert_string_equal(owners(1, "align_pt", 0.125), "b_short_links");
  assert_string_equal(
      sql_text("out.db", "SELECT inputs FROM nodes WHERE node = 'b_short_phi_bins'"), "b_hits");
  assert_int_equal(sql_int("out.db", "SELECT count(DISTINCT node) FROM tracks"), 4);
}

TEST_CASE(mistakes_in_copies_name_place_and_cause) {
  static const char *const mistakes[][2] = {
      {"a: cms-pf-hcl", "bad.yaml:2|did you mean 'cms-pf-hcal'"},
      {"a: bad.yaml", "bad.yaml:2|a cycle"},
      {"a: {extend: cms-pf-hcal}", "bad.yaml:2|include.a|did you mean 'extends'"},
      {"a: {shared: {shower_sigma: 1}}", "bad.yaml:2|has no nodes"},
      {"a: null", "bad.yaml:2|no copy 'a' to remove"},
      {"a.b: cms-pf-hcal", "bad.yaml:2|cannot name a copy"},
      {"a: {extends: cms-pf-hcal, inputs: {rechit: x}}", "bad.yaml:2|did you mean 'rechits'"},
      {"a: {extends: cms-pf-hcal, inputs: {rechits: x}}", "bad.yaml:2|a_pf_topo|no node 'x'"},
      {"a: {extends: cms-pf-hcal, shared: {shower_sigm: 1}}", "bad.yaml:2|'shower_sigma'"},
      {"a: {extends: cms-pf-hcal, shared: {shower_sigma: -1}}", "bad.yaml:2|out of range"},
      {"a: {extends: cms-pf-hcal, nodes: {pf_top: {}}}", "bad.yaml:2|did you mean 'pf_topo'"},
      {"a: {extends: cms-pf-hcal, store: [pf_fraction]}", "bad.yaml:2|no node or table"},
      {"a: cms-pf-hcal\n  a_pf: {nodes: {topo: {}}}", "bad.yaml:3|a node a_pf_topo too"},
      {"a: cms-pf-hcal\nnodes: {a: {module: rechits}}", "bad.yaml:2|both a copy and a node"}};
  for (int i = 0; i < COUNT_OF(mistakes); i++) {
    write_file("bad.yaml", rf_text(test_pool, "include:\n  %s\n", mistakes[i][0]));
    assert_refused(mistakes[i][1], "check bad.yaml");
  }
  assert_refused("ecal_NODE.PARAM", "check cms-pf --set ecal.pf_clusters.shower_sigma=2");
  assert_refused("no effect|set hcal.shared.shower_sigma",
                 "check cms-pf --set shared.shower_sigma=2");
  assert_refused("no node of this copy", "check cms-pf --set ecal.shared.min_hits=3");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(ecal_and_hcal_combine_simulated_and_from_files),
                                     TEST(a_copy_is_its_chain_with_its_own_settings),
                                     TEST(settings_reach_one_copy_and_null_removes_it),
                                     TEST(scan_and_tune_vary_a_copy),
                                     TEST(copies_hold_copies),
                                     TEST(mistakes_in_copies_name_place_and_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
