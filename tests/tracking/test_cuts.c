// Editing the pipeline: cuts, nodes and mistakes.
#include "tests/tracking/toy.h"

#define SMALL \
  "--simulate 2 --set hits.simulation.pileup=15 --set validation=null --set losses=null -o " DB

static void run_edited(const char *pipeline, const char *edits) {
  write_file("mine.yaml", rf_text(test_pool, "extends: %s\n%s\n", pipeline, edits));
  recoflow("run mine.yaml " SMALL);
}

static const char *cutflow_keys_that_differ(const char *node) {
  return sql_text(DB,
                  "SELECT group_concat(DISTINCT key) FROM cutflow a JOIN cutflow b"
                  " USING (node, key, step) WHERE a.run = 1 AND b.run = 2 AND node = '%s'"
                  " AND a.passed != b.passed",
                  node);
}

TEST_CASE(a_cut_for_all_pairs_moves_its_own_step_and_later_ones) {
  run_edited("cms-pixel", "store: [doublets]");
  const int64_t before = counter("doublets", "rows"),
                by_azimuth = rejected_by("doublets", "azimuth");
  const int64_t by_origin = rejected_by("doublets", "origin");
  run_edited("cms-pixel", "store: [doublets]\nnodes: {doublets: {params: {z0_cut: 6}}}");
  assert_in_range(counter("doublets", "rows"), 1, before - 1);
  assert_int_equal(rejected_by("doublets", "azimuth"), by_azimuth);
  assert_true(rejected_by("doublets", "origin") > by_origin);
  assert_no_rows("SELECT event, \"inner\", \"outer\" FROM doublets WHERE run = 2 EXCEPT"
                 " SELECT event, \"inner\", \"outer\" FROM doublets WHERE run = 1");
  assert_same_rows("SELECT DISTINCT run, value, unit FROM cuts WHERE name = 'z0_cut'",
                   "VALUES (1, 12, 'cm'), (2, 6, 'cm')");
}

TEST_CASE(a_cut_for_one_pair_moves_only_that_pair) {
  run_edited("cms-pixel", "");
  run_edited("cms-pixel", "nodes: {doublets: {params: {phi_cut: {b2_b3: 100}}}}");
  assert_string_equal(cutflow_keys_that_differ("doublets"), "b2_b3");
  assert_same_rows("SELECT name, key, value FROM cuts WHERE run = 2 EXCEPT"
                   " SELECT name, key, value FROM cuts WHERE run = 1",
                   "VALUES ('phi_cut', 'b2_b3', 100)");
  recoflow("run cms-pixel --set doublets.phi_cut.b2_b3=100 " SMALL);
  recoflow("diff " DB ":2 " DB ":3");
}

TEST_CASE(without_the_fishbone_there_are_more_ntuplets_and_no_extra_hits) {
  run_edited("cms-pixel", "");
  const int64_t before = counter("ntuplets", "rows");
  run_edited("cms-pixel", "nodes: {fishbone: null}");
  assert_true(counter("ntuplets", "rows") > before);
  assert_same_rows("SELECT DISTINCT run FROM tracks WHERE n_hits > n_layers", "VALUES (1)");
  assert_same_rows("SELECT DISTINCT run FROM cuts WHERE node = 'fishbone'", "VALUES (1)");
}

#define LATE_FISHBONE \
  "  late_fishbone: {inputs: {ntuplets: ntuplets}}\n  fit: {inputs: {ntuplets: late_fishbone}}"

TEST_CASE(the_late_fishbone_finds_only_what_no_early_one_took) {
  run_edited("cms-pixel", "nodes:\n" LATE_FISHBONE);
  assert_int_equal(counter("late_fishbone", "killed"), 0);
  run_edited("cms-pixel", "nodes:\n  fishbone: null\n" LATE_FISHBONE);
  assert_true(counter("late_fishbone", "killed") > 0);
  assert_true(rejected_by("selection", "late_fishbone") > 0);
}

TEST_CASE(a_second_doublets_node_has_its_own_cuts_and_rows) {
  run_edited("cms-pixel",
             "nodes:\n"
             "  wide: {module: doublets, inputs: {hits: phi_bins}, params: {z0_cut: 15}}\n"
             "store: [tracks, doublets, wide]");
  assert_true(counter("wide", "rows") > counter("doublets", "rows"));
  run_edited("cms-pixel", "store: [tracks, doublets]");
  run_edited("cms-pixel", "store: [doublets]\nshared: {z0_cut: 15}");
  const char *doublets = "SELECT event, \"inner\", \"outer\" FROM doublets WHERE";
  assert_same_rows(rf_text(test_pool, "%s run = 1 AND node = 'wide'", doublets),
                   rf_text(test_pool, "%s run = 3", doublets));
  assert_same_rows(rf_text(test_pool, "%s run = 1 AND node = 'doublets'", doublets),
                   rf_text(test_pool, "%s run = 2", doublets));
  assert_same_rows("SELECT event, track, pt FROM tracks WHERE run = 1",
                   "SELECT event, track, pt FROM tracks WHERE run = 2");
  assert_same_rows("SELECT DISTINCT node, value FROM cuts WHERE run = 1 AND name = 'z0_cut'",
                   "VALUES ('doublets', 12), ('wide', 15)");
}

TEST_CASE(each_cutflow_goes_on_where_the_step_before_ended) {
  run_edited("cms-pixel-hlt", "");
  assert_no_rows("SELECT 1 FROM cutflow a JOIN cutflow b USING (node, key)"
                 " WHERE b.step = a.step + 1 AND b.tested != a.passed");
  assert_same_rows("SELECT node, sum(passed) FROM cutflow WHERE cut IN"
                   " ('cluster_size', 'closest_approach', 'triplet') GROUP BY node",
                   "SELECT node, sum(value) FROM counts WHERE node || name IN"
                   " ('doubletsrows', 'linkslinks', 'selectionhigh_purity') GROUP BY node");
}

TEST_CASE(the_selections_switches_change_the_qualities_as_described) {
  run_edited("cms-pixel-hlt", "shared: {min_quality: bad}");
  assert_int_equal(counter("selection", "rows"), counter("ntuplets", "rows"));
  assert_no_rows("SELECT 1 FROM tracks WHERE (quality = 1) != (pt IS NULL)");
  const int64_t best = counter("selection", "high_purity");
  run_edited("cms-pixel-hlt", "shared: {min_quality: bad, dup_pass_through: true}");
  assert_same_rows("SELECT DISTINCT run FROM tracks WHERE quality = 2", "VALUES (1)");
  run_edited("cms-pixel-hlt", "shared: {do_shared_hit_cut: false}");
  assert_true(counter("selection", "high_purity") > best);
  assert_int_equal(rejected_by("selection", "shared_hit") + rejected_by("selection", "triplet"), 0);
  run_edited("cms-pixel-hlt", "shared: {quadruplet_min_pt: 2, triplet_min_pt: 2}");
  assert_same_rows("SELECT DISTINCT quality, pt > 2 FROM tracks WHERE run = 4 AND quality = 6",
                   "VALUES (6, 1)");
}

TEST_CASE(a_barrel_may_be_cut_on_as_a_disk_as_in_cmssws_phase_2) {
  ToyHits hits = {0};
  add_track(&hits, (ToyTrack){.pt = 2, .cot_theta = 0.1}, "0123");
  hits.items[2].size = 10;
  hits.items[3].size = 60;
  write_hits(&hits, 1);
  run_toy("cms-pixel");
  assert_int_equal(rejected_by("doublets", "cluster_size"), 1);
  run_toy("cms-pixel --set shared.layers.b4.barrel_cuts=false");
  assert_int_equal(counter("selection", "high_purity"), 1);
}

TEST_CASE(mistakes_are_named_and_harm_no_earlier_run) {
  static const struct {
    const char *edit, *message;
  } mistakes[] = {
      {"nodes: {doublets: {params: {z0_cat: 8}}}", "bad.yaml:2|z0_cat|z0_cut"},
      {"nodes: {doublets: {params: {z0_cut: wide}}}", "bad.yaml:2|z0_cut|wide"},
      {"nodes: {doublets: {params: {z0_cut: -1}}}", "bad.yaml:2|z0_cut|-1"},
      {"nodes: {doublets: {params: {phi_cut: {b1_b9: 1}}}}", "bad.yaml:2|b1_b9"},
      {"nodes: {links: {inputs: {doublet: doublets}}}", "bad.yaml:2|doublet|doublets"},
      {"nodes: {links: {inputs: {doublets: hits}}}", "bad.yaml:2|doublets|hits"},
      {"nodes: {fishbone: {inputs: {doublets: fishbone}}}", "fishbone|cycle"},
      {"nodes: {selection: {inputs: {ntuplets: ntuplets}}}", "selection|fit"},
      {"shared: {pairs: {back: {inner: b3, outer: b1}}}", "bad.yaml:2|back|loop"},
      {"shared: {pairs: {again: {inner: b1, outer: b2}}}", "bad.yaml:2|again|b1_b2"},
      {"shared: {chi2_form: cubic}", "chi2_coeff|needs 4"},
  };
  run_edited("cms-pixel", "");
  assert_int_equal(shell("cp " DB " before.db").status, 0);
  for (int i = 0; i < COUNT_OF(mistakes); i++) {
    write_file("bad.yaml", rf_text(test_pool, "extends: cms-pixel\n%s\n", mistakes[i].edit));
    assert_refused(mistakes[i].message, "run bad.yaml " SMALL);
  }
  write_file("in/hits.csv", "event,layer,x,y\n0,0,3,0\n");
  assert_refused("hits.csv|no column 'z'", "run cms-pixel -i in -o " DB);
  assert_int_equal(shell("cmp " DB " before.db").status, 0);

  write_file("in/hits.csv", "event,module,x,y,z\n0,0,3,0,0\n0,7,7,0,0\n");
  write_file("geometry/modules.csv", "module,layer\n0,0\n1,1\n");
  assert_refused("hits.csv|module 7|geometry", "run cms-pixel -g geometry -i in -o " DB);
  recoflow("diff before.db:1 " DB ":1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_cut_for_all_pairs_moves_its_own_step_and_later_ones),
      TEST(a_cut_for_one_pair_moves_only_that_pair),
      TEST(without_the_fishbone_there_are_more_ntuplets_and_no_extra_hits),
      TEST(the_late_fishbone_finds_only_what_no_early_one_took),
      TEST(a_second_doublets_node_has_its_own_cuts_and_rows),
      TEST(each_cutflow_goes_on_where_the_step_before_ended),
      TEST(the_selections_switches_change_the_qualities_as_described),
      TEST(a_barrel_may_be_cut_on_as_a_disk_as_in_cmssws_phase_2),
      TEST(mistakes_are_named_and_harm_no_earlier_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
