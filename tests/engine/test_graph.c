// Editing the graph and its cuts, and what a mistake is answered with.
#include "tests/support/support.h"

static int64_t rows(int run, const char *node) {
  return sql_int("out.db",
                 "SELECT sum(value) FROM counts WHERE run = %d AND node = '%s' AND name = 'rows'",
                 run, node);
}

static void run_file(const char *yaml) {
  write_file("mine.yaml", rf_text(test_pool, "extends: cms-pixel-hlt\n%s", yaml));
  recoflow("run mine.yaml --simulate 2 --set hits.simulation.pileup=10 -o out.db");
}

TEST_CASE(a_cut_for_one_pair_changes_that_pair_alone) {
  run_file("");
  run_file("nodes: {doublets: {params: {phi_cut: {b1_b2: 100}}}}\n");
  assert_true(rows(2, "doublets") < rows(1, "doublets"));
  assert_string_equal(
      sql_text("out.db",
               "SELECT group_concat(DISTINCT key)"
               " FROM cutflow AS a JOIN cutflow AS b USING (node, key, step)"
               " WHERE a.run = 1 AND b.run = 2 AND node = 'doublets' AND a.passed <> b.passed"),
      "b1_b2");
  assert_string_equal(
      sql_text(
          "out.db",
          "SELECT group_concat(node || '.' || name || '.' || key) FROM cuts AS a JOIN cuts AS b"
          " USING (node, name, key) WHERE a.run = 1 AND b.run = 2 AND a.value <> b.value"),
      "doublets.phi_cut.b1_b2");
}

TEST_CASE(a_removed_node_passes_its_input_through) {
  run_file("");
  run_file("nodes: {fishbone: null}\n");
  assert_true(rows(2, "ntuplets") > rows(1, "ntuplets"));
  assert_int_equal(
      sql_int("out.db", "SELECT count(*) FROM cuts WHERE run = 2 AND node = 'fishbone'"), 0);
  assert_string_equal(
      sql_text("out.db", "SELECT inputs FROM nodes WHERE run = 2 AND node = 'ntuplets'"), "links");
  run_file("nodes: {vertices: null}\n");
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM tracks WHERE run = 3"),
                   rows(1, "selection"));
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM vertices WHERE run = 3"), 0);
}

TEST_CASE(a_second_instance_shares_upstream_nodes_and_is_stored_apart) {
  run_file("");
  run_file("nodes:\n  wide: {module: doublets, inputs: {hits: phi_bins}, params: {z0_cut: 15.0}}\n"
           "store: [tracks, doublets, wide]\n");
  assert_int_equal(rows(2, "doublets"), rows(1, "doublets"));
  assert_true(rows(2, "wide") > rows(2, "doublets"));
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM doublets WHERE node = 'wide'"),
                   rows(2, "wide"));
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM doublets WHERE node = 'doublets'"),
                   rows(2, "doublets"));
  assert_int_equal(
      sql_int("out.db", "SELECT min(value) FROM cuts WHERE node = 'wide' AND name = 'z0_cut'"), 15);
}

TEST_CASE(order_in_the_file_means_nothing) {
  const char *head = "extends: detectors/cms-hcal\nnodes:\n";
  const char *topo = "  pf_topo: {inputs: {rechits: rechits}}\n",
             *clusters = "  pf_clusters: {inputs: {topos: pf_topo}}\n";
  write_file("a.yaml", rf_text(test_pool, "%s%s%sstore: [pf_clusters, pf_fractions]\n", head, topo,
                               clusters));
  write_file("b.yaml", rf_text(test_pool, "%s%s%sstore: [pf_fractions, pf_clusters]\n", head,
                               clusters, topo));
  assert_string_equal(output_hash("a.yaml --simulate 2"), output_hash("b.yaml --simulate 2"));
}

TEST_CASE(chosen_columns_are_stored_with_their_key) {
  run_file("store: [{table: tracks, columns: [pt]}]\n");
  assert_string_equal(
      sql_text("out.db",
               "SELECT group_concat(name) FROM output_columns WHERE table_name = 'tracks'"),
      "track,pt");
  assert_int_equal(sql_int("out.db", "SELECT count(pt) FROM tracks"), rows(1, "selection"));
}

TEST_CASE(mistakes_name_place_and_cause_and_harm_no_earlier_run) {
  static const char *const mistakes[][2] = {
      {"nodes:\n  doublets:\n    params: {z0_cutt: 8}", "bad.yaml:4|z0_cutt|did you mean 'z0_cut'"},
      {"nodes:\n  doublets:\n    z0_cut: 8", "bad.yaml:4|z0_cut|under `params`"},
      {"nodes:\n  doublets:\n    params: {z0_cut: wide}",
       "bad.yaml:4|doublets.z0_cut|a number|wide"},
      {"nodes:\n  doublets:\n    params: {z0_cut: -1}", "bad.yaml:4|doublets.z0_cut|out of range"},
      {"nodes:\n  doublets:\n    params: {phi_cut: 1.5}", "bad.yaml:4|whole number"},
      {"nodes:\n  doublets:\n    params: {phi_cut: {b1_b22: 5}}",
       "bad.yaml:4|did you mean 'b1_b2'"},
      {"nodes:\n  fit:\n    params: {fit_rule: 11_2}", "bad.yaml:4|did you mean 'v11_2'"},
      {"nodes:\n  doublets:\n    inputs: {hit: phi_bins}", "bad.yaml:4|did you mean 'hits'"},
      {"nodes:\n  doublets:\n    inputs: {hits: phi_bin}", "bad.yaml:4|did you mean 'phi_bins'"},
      {"nodes:\n  fit:\n    inputs: {ntuplets: doublets}",
       "bad.yaml:4|type ntuplets|gives doublets"},
      {"nodes:\n  selection:\n    inputs: {ntuplets: ntuplets}",
       "bad.yaml:4|has no column|module fit"},
      {"nodes:\n  links:\n    inputs: {doublets: fishbone}", "bad.yaml:4|cycle|links|fishbone"},
      {"nodes:\n  extra: {module: doublets}", "bad.yaml:3|'hits' is not wired"},
      {"nodes:\n  extra: {module: dublets}", "bad.yaml:3|did you mean 'doublets'"},
      {"nodes:\n  dublets: {params: {z0_cut: 8}}", "bad.yaml:3|did you mean 'doublets'"},
      {"nodes:\n  fishbon: null", "bad.yaml:3|did you mean 'fishbone'"},
      {"nodes:\n  doublets: null", "links|doublets was removed"},
      {"nodes:\n  \"a'); DROP TABLE runs\": {module: fit}", "bad.yaml:3|cannot name a node"},
      {"nodes:\n  'null': {module: fit}", "bad.yaml:3|reserved word"},
      {"store: [tracks]\nshared: {chi2_coeff: {1: 2}}", "bad.yaml:3|replaced whole"},
      {"shared: {min_hit: 3}", "bad.yaml:2|did you mean 'min_hits'"},
      {"store: [trakcs]", "bad.yaml:2|did you mean 'tracks'"},
      {"store: [{table: tracks, columns: [ptt]}]", "bad.yaml:2|did you mean 'pt'"},
      {"store: [{table: tracks, when: fit}]", "bad.yaml:2|no filter"}};
  run_file("");
  const char *before = shell("cksum out.db").out;
  for (int i = 0; i < COUNT_OF(mistakes); i++) {
    write_file("bad.yaml", rf_text(test_pool, "extends: cms-pixel-hlt\n%s\n", mistakes[i][0]));
    assert_refused(mistakes[i][1], "run bad.yaml --simulate 1 -o out.db");
  }
  assert_string_equal(shell("cksum out.db").out, before);
}

TEST_CASE(wrong_options_say_what_to_change) {
  assert_refused("--set dublets.z0_cut=8|did you mean 'doublets'",
                 "run demo --set dublets.z0_cut=8");
  assert_refused("NODE.PARAM=VALUE", "run demo --set doublets.z0_cut");
  assert_refused("did you mean '--simulate'", "run demo --simulat 3");
  assert_refused("did you mean 'run'", "rum demo");
  assert_refused("-i PATH|--simulate", "run cms-pixel");
  assert_refused("leave out -i and -g", "run cms-pixel --simulate 1 -g .");
  assert_refused("--batch 0|from 1", "run demo --batch 0");
  assert_refused("--memory lots|500M", "run demo --memory lots");
  assert_refused("--shard I 4|from 0 to 3", "run demo --shard 4/4");
  assert_refused("--backend gpu|cuda", "run demo --backend gpu");
  assert_refused("--select 99|no such event", "run demo --select 99");
  recoflow("export cms-pf-hcal --simulate 1 -o events");
  assert_refused("needs its geometry|-g DIR", "run cms-pf-hcal -i events");
  assert_int_equal(shell("test -e results").status, 1);
}

TEST_CASE(text_stays_text_in_graphviz) {
  write_file("mine.yaml", "extends: cms-pf-hcal\ndescription: 'a \"b\"; x -> y \\N &lt;'\n");
  const char *dot = recoflow("graph mine.yaml");
  assert_contains(dot, "label=\"a \\\"b\\\"; x -> y \\\\N &amp;lt;\";");
  assert_contains(dot, "\"pf_topo\" -> \"pf_clusters\"");
}

TEST_CASE(a_node_is_stored_even_if_its_name_is_that_of_a_search_aid) {
  run_file("store: [links]\n");
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM linked_doublets WHERE node = 'links'"),
                   rows(1, "links"));
}

TEST_CASE(a_shared_setting_that_reaches_no_node_is_refused) {
  write_file("resolved.yaml", recoflow("check cms-pixel"));
  recoflow("check resolved.yaml --set shared.min_hits=3");
  assert_refused("no effect|set doublets.doublet_pt_min",
                 "check resolved.yaml --set shared.doublet_pt_min=1");
  assert_refused("no node of this pipeline", "check cms-pixel --set shared.seed_threshold=5");
}

TEST_CASE(closed_standard_streams_do_not_harm_the_database) {
  run_file("");
  static const char *const closings[] = {">&-", "<&- >&- 2>&-"};
  for (int i = 0; i < COUNT_OF(closings); i++)
    assert_int_equal(
        shell(
            "\"$RECOFLOW\" run mine.yaml --simulate 1 --set hits.simulation.pileup=0 -o out.db %s",
            closings[i])
            .status,
        RF_FAILED);
  assert_string_equal(sql_text("out.db", "PRAGMA integrity_check"), "ok");
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM runs WHERE status = 'done'"), 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_cut_for_one_pair_changes_that_pair_alone),
      TEST(a_removed_node_passes_its_input_through),
      TEST(a_second_instance_shares_upstream_nodes_and_is_stored_apart),
      TEST(order_in_the_file_means_nothing),
      TEST(chosen_columns_are_stored_with_their_key),
      TEST(mistakes_name_place_and_cause_and_harm_no_earlier_run),
      TEST(wrong_options_say_what_to_change),
      TEST(text_stays_text_in_graphviz),
      TEST(a_node_is_stored_even_if_its_name_is_that_of_a_search_aid),
      TEST(a_shared_setting_that_reaches_no_node_is_refused),
      TEST(closed_standard_streams_do_not_harm_the_database)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
