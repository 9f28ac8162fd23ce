// The cuts that `propose` writes, on other events than it learned from.
#include <math.h>
#include <string.h>

#include "engine/tools/tracking/limits.h"
#include "tests/validation/checks.h"

#define TOY "\"$RECOFLOW_SOURCE/examples/own-detector/detector.yaml\""

static double cut(const char *node, const char *name, const char *key) {
  return sql_real("t.db",
                  "SELECT value FROM cuts WHERE " LAST_RUN
                  " AND node = '%s' AND name = '%s' AND key = '%s'",
                  node, name, key);
}

// The share of reference particles' triplets that the cuts of `links` remove.
static double triplets_lost(const char *settings) {
  recoflow("run soft.yaml --simulate 4 --seed 2 --set validation.reference_min_pt=0.2"
           " --set validation.reference_max_radius=0.1 %s -o t.db",
           settings);
  return sql_real("t.db",
                  "SELECT 1 - 1.0 * sum(passed) FILTER (WHERE cut = 'closest_approach')"
                  " / sum(tested) FILTER (WHERE cut = 'alignment') FROM cutflow WHERE " LAST_RUN
                  " AND node = 'losses'");
}

TEST_CASE(link_cuts_keep_true_triplets_and_are_not_much_wider) {
  need_full_speed();
  write_file("soft.yaml", recoflow("propose " TOY " --simulate 6 --min-pt 0.2"));
  const double lost = triplets_lost("");
  assert_between(lost, 1e-6, 0.006); // three cuts, each of 0.2% at most
  const char *halved[] = {
      "align_pt=0.4", rf_text(test_pool, "max_curvature=%g", cut("links", "max_curvature", "") / 2),
      rf_text(test_pool, "dca_cut_inner=%g", cut("links", "dca_cut_inner", "b1") / 2)};
  for (int i = 0; i < COUNT_OF(halved); i++)
    assert_between(triplets_lost(rf_text(test_pool, "--set links.%s", halved[i])), 2 * lost, 1);
}

// Twenty collisions with an RMS of 5.8 cm, seen by two fine layers and two whose z is good to 3 cm.
TEST_CASE(coarse_layers_widen_only_their_own_pairs) {
  static const double radii[] = {3, 7, 80, 100};
  const char *hits = "x,y,z,layer,particle\n", *particles = "particle,pt,eta,phi,charge,vz\n";
  for (int p = 0; p < 20; p++) {
    const double phi = 0.3 * p, z = p - 9.5;
    particles = rf_text(test_pool, "%s%d,1000,0,%g,1,%g\n", particles, p, phi, z);
    for (int l = 0; l < COUNT_OF(radii); l++)
      hits =
          rf_text(test_pool, "%s%g,%g,%g,%d,%d\n", hits, radii[l] * cos(phi), radii[l] * sin(phi),
                  z + (l < 2         ? 0
                       : (p + l) % 2 ? 3
                                     : -3),
                  l, p);
  }
  write_file("in/hits.csv", hits);
  write_file("in/particles.csv", particles);
  write_file("wide.yaml", "shared:\n  b_field: 0.006\n  layers: {a: {shape: barrel},"
                          " b: {shape: barrel}, c: {shape: barrel}, d: {shape: barrel}}\n"
                          "nodes: {hits: {}}\n");
  write_file("all.yaml", recoflow("propose wide.yaml -i in"));
  run_quickly("all.yaml -i in");
  assert_between(cut("doublets", "z0_cut", "a_b"), 20, 21);
  assert_between(cut("doublets", "z0_cut", "c_d"), 37, 80);
  assert_between(cut("selection", "quadruplet_max_zip", ""), 20, 21);
  // No particle was as soft as --min-pt, which would turn by 0.07 rad from c to d.
  assert_between(cut("doublets", "phi_cut", "c_d") / 10430, 0.069, 0.08);

  write_file("inner.yaml", recoflow("propose wide.yaml -i in --layers a,b,d"));
  run_quickly("inner.yaml -i in");
  assert_string_equal(
      sql_text("t.db", "SELECT group_concat(key) FROM cuts WHERE " LAST_RUN " AND name = 'z0_cut'"),
      "a_b,b_d");
  assert_refused("--layers|unknown name 'e'", "propose wide.yaml -i in --layers a,e");
}

// The simulator centres its sensors on the beam spot, and surfaces are in the detector's frame.
TEST_CASE(surfaces_are_placed_by_their_hits_and_keep_what_is_given) {
  write_file("moved.yaml", "extends: acts-generic\n"
                           "shared:\n"
                           "  beam_spot: [0, 0, 3]\n"
                           "  surfaces: {sp1: null, b2: {z: null}}\n"
                           "nodes: {hits: {simulation: {pileup: 20}}}\n");
  const Outcome outcome =
      succeed("$RECOFLOW propose moved.yaml --simulate 3 --min-pt 0.2 >full.yaml");
  assert_contains(outcome.err, "no material for sp1;");
  recoflow("run full.yaml --simulate 1 --seed 2 -o t.db");
  assert_between(cut("tracker", "surfaces", "sp1.z.0"), 124.5, 124.6);
  assert_between(cut("tracker", "surfaces", "sp1.r.1"), 69.5, 70.3);
  assert_between(cut("tracker", "surfaces", "b2.z.1"), 50, 52.2);
  assert_near(cut("tracker", "surfaces", "b2.material"), 0.0172, 1e-9);
  assert_near(cut("pass1_links", "align_pt", ""), 1.2, 1e-9);
  assert_near(cut("pass3_links", "align_pt", ""), 0.2, 1e-9);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM cuts WHERE name = 'pairs'"
                                   " AND key LIKE '%%.outer' AND value LIKE 's%%'"),
                   0);
  assert_refused("the layer extra has no hit",
                 "propose moved.yaml --simulate 1 --set 'shared.layers.extra={volume_id: 99,"
                 " layer_id: 1}'");
}

TEST_CASE(only_the_passes_that_the_pipeline_has_are_set) {
  const char *events = "--simulate 1 --set hits.simulation.pileup=2";
  write_file("two.yaml", "extends: acts-generic\ninclude: {pass3: null}\n");
  write_file("proposed.yaml", recoflow("propose two.yaml %s", events));
  run_quickly("proposed.yaml %s", events);
  assert_near(cut("pass2_links", "align_pt", ""), 0.45, 1e-9);
  write_file("flat.yaml", recoflow("check two.yaml"));
  assert_refused("flat.yaml|pass1 to pass3", "propose flat.yaml %s", events);
}

TEST_CASE(settings_stay_out_of_the_file_and_the_user_is_told) {
  static const char propose[] = "$RECOFLOW propose cms-pixel --simulate 1 %s";
  const Outcome with = shell(propose, "--set shared.b_field=0.009");
  assert_int_equal(with.status, 0);
  assert_contains(with.err, "does not have --set shared.b_field=0.009");
  assert_null(strstr(with.out, "b_field"));
  assert_null(strstr(shell(propose, "").err, "--set"));
}

TEST_CASE(passes_take_the_place_of_a_pixel_chain) {
  write_file("full.yaml", recoflow("propose cms-pixel --follow --simulate 1"
                                   " --set hits.simulation.pileup=10"));
  run_quickly("full.yaml --simulate 1 --set shared.min_track_hits=4");
  assert_string_equal(sql_text("t.db", "SELECT group_concat(DISTINCT node) FROM tracks"),
                      "vertices");
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM cuts WHERE node = 'doublets'"), 0);
}

TEST_CASE(a_second_proposal_seeds_in_the_layers_of_the_first) {
  static const char *const pipelines[] = {TOY, "acts-generic"}; // without pairs, and with more
  for (int i = 0; i < COUNT_OF(pipelines); i++) {
    write_file("first.yaml", recoflow("propose %s --follow --layers b1,b2,b3,b4 --simulate 1"
                                      " --set hits.simulation.pileup=10",
                                      pipelines[i]));
    assert_string_equal(recoflow("propose first.yaml --simulate 1"),
                        recoflow("propose first.yaml --simulate 1 --layers b1,b2,b3,b4"));
  }
}

TEST_CASE(hits_may_be_made_from_pixels) {
  const char *events = "--simulate 2 --set digis.simulation.pileup=5";
  write_file("digis.yaml", recoflow("propose cms-pixel-digis %s", events));
  run_quickly("digis.yaml %s --seed 2", events);
  assert_between(cut("links", "theta_cut_barrel", "b2"), 5e-4, 0.005);
  assert_between(metric("efficiency"), 0.7, 1);
}

// Evenly spaced quantiles of an exponential of scale 1, of which 0.2% lies beyond 6.2.
static Measured exponential(int count) {
  Measured measured = {0};
  for (int i = 0; i < count; i++) add_measured(test_pool, &measured, -log((i + 0.5) / count));
  return measured;
}

TEST_CASE(a_limit_is_the_same_from_few_values_and_ignores_wild_ones) {
  for (int count = 5; count < 1e5; count *= 10)
    assert_between(tail_limit(exponential(count), 0.998), 6.2, 8);
  Measured spoilt = exponential(500);
  for (int i = 0; i < 5; i++) add_measured(test_pool, &spoilt, 500);
  assert_between(tail_limit(spoilt, 0.998), 6.2, 15);
  assert_between(tail_limit(spoilt, 1), 500, 600);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(link_cuts_keep_true_triplets_and_are_not_much_wider),
      TEST(coarse_layers_widen_only_their_own_pairs),
      TEST(surfaces_are_placed_by_their_hits_and_keep_what_is_given),
      TEST(only_the_passes_that_the_pipeline_has_are_set),
      TEST(settings_stay_out_of_the_file_and_the_user_is_told),
      TEST(passes_take_the_place_of_a_pixel_chain),
      TEST(a_second_proposal_seeds_in_the_layers_of_the_first),
      TEST(hits_may_be_made_from_pixels),
      TEST(a_limit_is_the_same_from_few_values_and_ignores_wild_ones)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
