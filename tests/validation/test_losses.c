// The node `losses` blames the cut that was tightened, and nothing else.
#include <stdlib.h>

#include "tests/validation/checks.h"

#define EVENTS "--simulate 3 --set hits.simulation.pileup=10"

// By the named query; an empty `pair` is any.
static int64_t lost_to(const char *node, const char *cut, const char *pair) {
  write_file("losses.csv", recoflow("query t.db losses --format csv"));
  return atoi(shell("awk -F, '$2 == \"%s\" && $3 == \"%s\" && $4 ~ /%s/ {n += $5}"
                    " END {print n + 0}' losses.csv",
                    node, cut, pair)
                  .out);
}

static int64_t missed(void) { return denominator("efficiency") - numerator("efficiency"); }

TEST_CASE(every_missed_particle_has_one_cause) {
  run_quickly("cms-pixel " EVENTS);
  assert_true(missed() > 20);
  assert_int_equal(rows_of("losses"), missed());
  assert_int_equal(sql_int("t.db",
                           "SELECT count(*) FROM lost_particles"
                           " JOIN reference_particles USING (event, particle) WHERE track IS NULL"),
                   missed());
  assert_int_equal(
      rf_split_text(test_pool, recoflow("query t.db lost_particles --format csv"), "\n").count,
      1 + missed());
  assert_int_equal(
      lost_to("hits", "too_few_layers", ""),
      sql_int("t.db",
              "SELECT count(*) FROM reference_particles WHERE n_layers < 4 AND track IS NULL"));
}

TEST_CASE(a_tightened_cut_takes_the_blame) {
  static const struct {
    const char *setting, *node, *cut, *pair;
  } cases[] = {
      {"doublets.z_max.b3_b4=0", "doublets", "z_window", "b3_b4"},
      {"doublets.phi_cut.b2_b3=150", "doublets", "azimuth", "b2_b3"},
      {"doublets.dr_max.p1_p2=1", "doublets", "origin", "p1_p2"},
      {"doublets.doublet_pt_min=1.5", "doublets", "momentum", ""},
      {"doublets.max_dsize.b1_b2=1", "doublets", "cluster_size", "b1_b2"},
      {"shared.pairs.b3_b4.use=never", "doublets", "no_layer_pair", ""},
      {"links.theta_cut_barrel=0.0002", "links", "alignment", ""},
      {"links.max_curvature=0.007", "links", "curvature", ""},
      {"links.dca_cut_inner=0.005", "links", "closest_approach", "^b1_"},
      {"shared.pairs.b1_b2.starts=never", "ntuplets", "no_starting_pair", "b1_b2"},
      {"selection.chi2_scale=0.5", "selection", "chi2", ""},
      {"selection.quadruplet_max_tip=0.003", "selection", "tip", ""},
      {"selection.quadruplet_min_pt=1.5", "selection", "pt", ""},
      {"validation.track_min_hits=5", "validation", "not_matched", ""},
  };
  run_quickly("cms-pixel " EVENTS);
  const int64_t before = missed();
  for (int i = 0; i < COUNT_OF(cases); i++) {
    run_quickly("cms-pixel " EVENTS " --set %s", cases[i].setting);
    const int64_t more = missed() - before;
    const int64_t blamed = lost_to(cases[i].node, cases[i].cut, cases[i].pair);
    // A few lose one of two hits in a layer, and then fail elsewhere with the other.
    if (more < 20 || 100 * blamed < 90 * more)
      fail_msg("%s loses %lld particles, and is blamed for %lld", cases[i].setting, (long long)more,
               (long long)blamed);
  }
}

// A track through the four barrels whose last hit is given to another particle.
TEST_CASE(a_path_that_goes_astray_is_blamed_on_its_wrong_hits) {
  write_file("in/hits.csv",
             "event,x,y,z,layer,particle\n"
             "1,3,-0.0051,0,0,1\n1,7,-0.028,0,1,1\n1,11,-0.0691,0,2,1\n1,16,-0.1463,0,3,2\n");
  write_file("in/particles.csv", "event,particle,px,py,pz,charge,vz\n1,1,10,0,0,1,0\n");
  run_quickly(
      "cms-pixel-hlt -i in --set validation.match_min_share=1 --set shared.pairs.b1_b3.use=never");
  assert_int_equal(lost_to("ntuplets", "wrong_hits", ""), 1);
}

TEST_CASE(the_fishbone_can_be_blamed_or_absent) {
  run_quickly("cms-pixel " EVENTS
              " --set fishbone.fishbone_cos2=0.5 --set hits.simulation.pileup=30");
  assert_true(lost_to("fishbone", "aligned", "") > 20);
  write_file("without.yaml", "extends: cms-pixel\nnodes: {fishbone: null}\n");
  run_quickly("without.yaml " EVENTS);
  assert_true(rows_of("losses") > 0);
  assert_int_equal(lost_to("fishbone", "aligned", ""), 0);
}

TEST_CASE(tightening_a_cut_moves_only_its_row_of_the_true_cutflow_and_later_ones) {
  recoflow("run cms-pixel " EVENTS " -o t.db");
  recoflow("run cms-pixel " EVENTS " -o t.db --set doublets.z0_cut.b2_b3=3");
  sql_run("t.db",
          "CREATE TABLE moved AS SELECT key, step, cut, a.tested = b.tested AS as_many_tested"
          " FROM cutflow AS a JOIN cutflow AS b USING (node, key, step, cut)"
          " WHERE node = 'losses' AND a.run = 1 AND b.run = 2 AND a.passed != b.passed");
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM moved WHERE NOT instr(key, 'b2_b3')"), 0);
  assert_string_equal(
      sql_text("t.db", "SELECT group_concat(DISTINCT cut) FROM moved WHERE as_many_tested"),
      "origin");
  assert_int_equal(sql_int("t.db", "SELECT min(step) FROM moved"), 2);
  assert_contains(recoflow("query t.db true_cutflow --format csv"),
                  "triplets,b1_b2 + b2_b3,origin");
}

TEST_CASE(true_doublets_are_those_that_the_search_finds) {
  write_file("all.yaml", "extends: cms-pixel\nstore: [hits, doublets]\n");
  recoflow("run all.yaml " EVENTS " -o t.db");
  assert_int_equal(
      sql_int("t.db", "SELECT sum(passed) FROM cutflow"
                      " WHERE node = 'losses' AND cut = 'cluster_size' AND NOT instr(key, '+')"),
      sql_int("t.db",
              "SELECT count(*) FROM doublets AS d"
              " JOIN hits AS a ON (a.run, a.node, a.event, a.hit) = (1, 'hits', d.event, d.inner)"
              " JOIN hits AS b ON (b.run, b.node, b.event, b.hit) = (1, 'hits', d.event, d.outer)"
              " WHERE a.particle = b.particle AND (a.event, a.particle) IN"
              " (SELECT event, particle FROM reference_particles)"));
}

TEST_CASE(a_dead_first_layer_shows_and_new_starting_pairs_recover_tracks) {
  write_file("dead.yaml",
             "extends: cms-pixel\nnodes: {hits: {simulation: {barrels: {b1: null}}}}\n");
  run_quickly("dead.yaml " EVENTS);
  assert_true(rows_of("links") > 0);
  assert_int_equal(rows_of("ntuplets"), 0);
  const int64_t could_start = lost_to("ntuplets", "no_starting_pair", "");
  assert_true(could_start > 10);
  write_file("mended.yaml", "extends: dead.yaml\n"
                            "shared: {pairs: {b2_b3: {starts: always}, b2_p1: {starts: always},\n"
                            "                 b2_n1: {starts: always}}}\n");
  run_quickly("mended.yaml " EVENTS);
  assert_between((double)numerator("efficiency") / (double)could_start, 0.85, 1.1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(every_missed_particle_has_one_cause),
      TEST(a_tightened_cut_takes_the_blame),
      TEST(a_path_that_goes_astray_is_blamed_on_its_wrong_hits),
      TEST(the_fishbone_can_be_blamed_or_absent),
      TEST(tightening_a_cut_moves_only_its_row_of_the_true_cutflow_and_later_ones),
      TEST(true_doublets_are_those_that_the_search_finds),
      TEST(a_dead_first_layer_shows_and_new_starting_pairs_recover_tracks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
