// What has gone wrong in other programs: empty stages, degenerate numbers, ties and the phi seam.
#include <math.h>

#include "tests/tracking/toy.h"

#define PARAMETERS "SELECT pt, phi, eta, tip, zip, quality, vertex FROM tracks WHERE "

static const char *const pipelines[] = {"cms-pixel-hlt", "cms-pixel-11_2"};

// A counter's values, event by event.
static const char *by_event(const char *node, const char *name) {
  return sql_text(DB,
                  "SELECT group_concat(value, ' ') FROM (SELECT value FROM counts"
                  " WHERE node = '%s' AND name = '%s' ORDER BY event)",
                  node, name);
}

TEST_CASE(a_chain_of_40_layers_is_one_track_fitted_on_some_of_its_hits) {
  ToyHits hits = {0};
  const char *layers = "", *pairs = "";
  for (int i = 0; i < 40; i++) {
    add_crossing(&hits, (ToyTrack){.pt = 3, .cot_theta = 0.3}, i, 3 + 2 * i);
    layers = rf_text(test_pool, "%s l%d: {shape: barrel},", layers, i);
    if (i) pairs = rf_text(test_pool, "%s to%d: {inner: l%d, outer: l%d},", pairs, i, i - 1, i);
  }
  write_hits(&hits, 1);
  write_file("long.yaml", rf_text(test_pool,
                                  "extends: chains/pixel-tracking\n"
                                  "shared: {b_field: 0.0114257, layers: {%s}, pairs: {%s}}\n",
                                  layers, pairs));
  for (int fitted = 3; fitted < 50; fitted += 19) {
    run_toy(rf_text(test_pool, "long.yaml --set fit.max_fit_hits=%d", fitted));
    assert_same_rows("SELECT n_hits, quality, round(pt, 2) FROM tracks", "VALUES (40, 6, 3)");
  }
}

TEST_CASE(empty_events_pass_first_between_last_and_as_a_whole_batch) {
  ToyHits hits = {0};
  add_toy_hit(&hits, 1, 0, 3, 0, 0);
  add_random_tracks(&hits, 2, 15);
  add_track(&hits, (ToyTrack){.event = 4, .pt = 0.2}, "0123"); // below every threshold
  write_hits(&hits, 9);
  for (int p = 0; p < COUNT_OF(pipelines); p++)
    for (int batch = 1; batch <= 9; batch += 4) {
      run_toy(rf_text(test_pool, "%s --batch %d --debug poison,separate", pipelines[p], batch));
      assert_int_equal(sql_int(DB, "SELECT count(*) FROM events WHERE status = 'done'"), 9);
      assert_string_equal(by_event("selection", "high_purity"), "0 0 15 0 0 0 0 0 0");
      assert_string_equal(by_event("vertices", "rows"), "0 0 5 0 0 0 0 0 0");
    }
}

TEST_CASE(hits_in_one_layer_only_give_nothing_for_each_layer) {
  ToyHits hits = {0};
  for (int layer = 0; layer < TOY_LAYERS; layer++)
    for (int i = 0; i < 20; i++) add_toy_hit(&hits, layer, layer, 5, 0.01 * i, i);
  write_hits(&hits, TOY_LAYERS);
  for (int batch = 1; batch <= TOY_LAYERS; batch += 9) {
    run_toy(rf_text(test_pool, "cms-pixel-hlt --batch %d --debug poison,separate", batch));
    assert_int_equal(counter("hits", "rows"), 200);
    assert_int_equal(counter("doublets", "rows"), 0);
  }
}

TEST_CASE(each_stage_may_be_the_last_to_find_anything) {
  ToyHits hits = {0};
  add_track(&hits, (ToyTrack){.event = 0, .pt = 2}, "01");
  add_track(&hits, (ToyTrack){.event = 1, .pt = 2}, "012");
  add_track(&hits, (ToyTrack){.event = 2, .pt = 2}, "0123");
  write_hits(&hits, 3);
  for (int batch = 1; batch <= 3; batch += 2) {
    run_toy(rf_text(test_pool, "cms-pixel --batch %d --debug poison,separate", batch));
    assert_string_equal(by_event("doublets", "rows"), "1 2 3");
    assert_string_equal(by_event("links", "links"), "0 1 2");
    assert_string_equal(by_event("selection", "rows"), "0 0 1");
    assert_string_equal(by_event("vertices", "rows"), "0 0 0");
  }
}

TEST_CASE(a_dead_first_layer_shows_in_the_counts_and_new_starting_pairs_recover_the_tracks) {
  ToyHits hits = {0};
  for (int i = 0; i < 10; i++) add_track(&hits, (ToyTrack){0, 2, 0.5 * i, 3.5, 0}, "1456");
  write_hits(&hits, 1);
  run_toy("cms-pixel");
  assert_int_equal(counter("links", "links"), 20);
  assert_int_equal(counter("ntuplets", "rows"), 0);
  assert_int_equal(sql_int(DB, "SELECT sum(tested) FROM cutflow WHERE key LIKE 'b1%%'"), 0);
  run_toy("cms-pixel --set shared.pairs.b2_p1.starts=always");
  assert_int_equal(counter("selection", "high_purity"), 10);
}

TEST_CASE(duplicated_hits_tie_exactly_and_leave_one_track_whatever_the_order_of_work) {
  ToyHits hits = {0};
  add_random_tracks(&hits, 0, 20);
  add_random_tracks(&hits, 0, 20);
  for (int i = 0; i < 80; i++) hits.items[80 + i].module = hits.items[i].module;
  write_hits(&hits, 1);
  for (int p = 0; p < COUNT_OF(pipelines); p++) {
    run_toy(rf_text(test_pool, "%s --hash-nodes", pipelines[p]));
    assert_int_equal(
        sql_int(DB, "SELECT count(DISTINCT round(phi, 3)) FROM tracks WHERE quality = 6"), 20);
    recoflow("run %s -i in --hash-nodes --debug reverse,plain -o " DB, pipelines[p]);
    recoflow("diff " DB ":1 " DB ":2");
  }
}

TEST_CASE(diff_names_the_first_stage_and_event_that_differ) {
  ToyHits hits = {0};
  add_track(&hits, (ToyTrack){.event = 0, .pt = 5}, "0123");
  add_track(&hits, (ToyTrack){.event = 1, .pt = 1}, "0123");
  write_hits(&hits, 2);
  run_toy("cms-pixel --hash-nodes");
  recoflow("run cms-pixel -i in --hash-nodes --set links.max_curvature=0.005 -o " DB);
  const Outcome outcome = shell("\"$RECOFLOW\" diff " DB ":1 " DB ":2 | grep -i first");
  assert_contains(outcome.out, "links");
  assert_contains(outcome.out, "event 1");
}

TEST_CASE(shuffled_rows_give_the_same_tracks_and_vertices) {
  ToyHits hits = {0};
  add_random_tracks(&hits, 0, 250);
  write_hits(&hits, 1);
  run_toy("cms-pixel-hlt");
  ToyHits shuffled = {0};
  for (int i = 0; i < hits.count; i++)
    *APPEND(test_pool, shuffled.items, shuffled.count) = hits.items[i * 387 % hits.count];
  write_hits(&shuffled, 1);
  recoflow("run cms-pixel-hlt -i in -o " DB);
  assert_same_rows(PARAMETERS "run = 1", PARAMETERS "run = 2");
  assert_same_rows("SELECT vertex, z FROM vertices WHERE run = 1",
                   "SELECT vertex, z FROM vertices WHERE run = 2");
  assert_same_rows("SELECT track, hit FROM track_hits WHERE run = 1",
                   "SELECT track, hit * 387 % 1000 FROM track_hits WHERE run = 2");
}

TEST_CASE(an_event_turned_onto_either_seam_keeps_its_tracks) {
  ToyHits hits = {0};
  for (int event = 0; event < 4; event++)
    for (int i = -10; i <= 10; i++)
      add_track(&hits,
                (ToyTrack){event, i % 2 ? 1.5 : -2.5, event * M_PI / 2 + 0.004 * i, 0.1 * i, 0},
                "0123");
  write_hits(&hits, 4);
  run_toy("cms-pixel");
  assert_string_equal(by_event("selection", "high_purity"), "21 21 21 21");
  for (int event = 1; event < 4; event++)
    assert_same_rows("SELECT hit, round(pt, 2) FROM tracks JOIN track_hits USING (event, track)"
                     " WHERE event = 0",
                     rf_text(test_pool,
                             "SELECT hit, round(pt, 2) FROM tracks JOIN track_hits"
                             " USING (event, track) WHERE event = %d",
                             event));
}

TEST_CASE(hits_at_exactly_plus_and_minus_pi_are_neighbours) {
  write_file("in/hits.csv", "event,layer,x,y,z\n0,0,-3,0,0\n0,1,-7,-0.0,0\n0,2,-11,-1e-9,0\n");
  run_toy("cms-pixel");
  assert_int_equal(counter("doublets", "rows"), 2);
}

static void assert_all_finite(void) {
  assert_no_rows("SELECT 1 FROM tracks WHERE (abs(pt + eta + phi + tip + zip + chi2 + err_phi"
                 " + err_tip + err_q_over_pt + err_cot_theta + err_zip) < 1e39) IS NOT 1");
  assert_no_rows("SELECT 1 FROM vertices WHERE (abs(z + error + chi2 + sum_pt2) < 1e39) IS NOT 1");
}

TEST_CASE(collinear_coincident_and_errorless_hits_are_counted_and_give_no_nan) {
  ToyHits hits = {0};
  for (int layer = 0; layer < 4; layer++) {
    add_toy_hit(&hits, 0, layer, 3 + 4 * layer, 0, layer);
    add_toy_hit(&hits, 1, layer, 5, 1, 1);
    add_toy_hit(&hits, 2, layer, 0, 0, 0);
    add_crossing(&hits, (ToyTrack){.event = 3, .pt = 2}, layer, 3 + 4 * layer)->variance = 0;
  }
  write_hits(&hits, 4);
  static const char *const quadruplets[] = {"cms-pixel", "cms-pixel-11_2 --set shared.min_hits=4"};
  for (int p = 0; p < COUNT_OF(quadruplets); p++) {
    run_toy(quadruplets[p]);
    assert_string_equal(by_event("doublets", "rows"), "3 3 3 3");
    assert_int_equal(rejected_by("links", "closest_approach"), 2);
    assert_int_equal(rejected_by("links", "curvature"), 4);
    assert_string_equal(by_event("selection", "failed_fits"), "0 0 0 1");
    assert_int_equal(counter("selection", "rows"), 0);
  }
  write_file("in/hits.csv", "event,layer,x,y,z\n0,0,3,nan,0\n");
  assert_refused("hits.csv|nan", "run cms-pixel -i in -o " DB);
}

TEST_CASE(tracks_with_tiny_or_huge_errors_give_finite_vertices) {
  static const float variances[] = {0, 1e-38f, 1e-20f, 1e-6f, 1e10f, 3e38f};
  ToyHits hits = {0};
  for (int event = 0; event < COUNT_OF(variances); event++) {
    add_random_tracks(&hits, event, 30);
    for (int i = 1; i <= 40; i++) hits.items[hits.count - i].variance = variances[event];
  }
  write_hits(&hits, COUNT_OF(variances));
  for (int p = 0; p < COUNT_OF(pipelines); p++) {
    run_toy(pipelines[p]);
    assert_all_finite();
    assert_string_equal(by_event("vertices", "rows"), "5 5 5 5 5 5");
  }
}

TEST_CASE(a_vertex_whose_tracks_are_all_outliers_is_dropped) {
  ToyHits hits = {0};
  add_random_tracks(&hits, 0, 30);
  write_hits(&hits, 1);
  run_toy("cms-pixel --set vertices.vertex_first_fit_chi2=0 --debug poison");
  assert_int_equal(counter("vertices", "selected_tracks"), 30);
  assert_int_equal(counter("vertices", "rows"), 0);
  assert_no_rows("SELECT 1 FROM tracks WHERE vertex IS NOT NULL");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_chain_of_40_layers_is_one_track_fitted_on_some_of_its_hits),
      TEST(empty_events_pass_first_between_last_and_as_a_whole_batch),
      TEST(hits_in_one_layer_only_give_nothing_for_each_layer),
      TEST(each_stage_may_be_the_last_to_find_anything),
      TEST(a_dead_first_layer_shows_in_the_counts_and_new_starting_pairs_recover_the_tracks),
      TEST(duplicated_hits_tie_exactly_and_leave_one_track_whatever_the_order_of_work),
      TEST(diff_names_the_first_stage_and_event_that_differ),
      TEST(shuffled_rows_give_the_same_tracks_and_vertices),
      TEST(an_event_turned_onto_either_seam_keeps_its_tracks),
      TEST(hits_at_exactly_plus_and_minus_pi_are_neighbours),
      TEST(collinear_coincident_and_errorless_hits_are_counted_and_give_no_nan),
      TEST(tracks_with_tiny_or_huge_errors_give_finite_vertices),
      TEST(a_vertex_whose_tracks_are_all_outliers_is_dropped),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
