// The whole chain of following, on exact helices and on simulated events.
#include <math.h>

#include "tests/following/toy.h"

#define SIMULATED "acts-generic --simulate 3 --set hits.simulation.pileup=4"

static int64_t counted(const char *nodes, const char *name) {
  return sql_int(
      "t.db", "SELECT sum(value) FROM counts WHERE " LAST_RUN " AND node GLOB '%s' AND name = '%s'",
      nodes, name);
}

static const char *of_tracks(const char *columns) {
  return sql_text(
      "t.db",
      "SELECT coalesce(group_concat(x, ' '), '') FROM (SELECT %s AS x FROM tracks WHERE " LAST_RUN
      " ORDER BY event, phi)",
      columns);
}

static const char *losses(void) {
  return shell("\"$RECOFLOW\" query t.db losses | awk 'NR > 1 {$1 = $NF = \"\"; print}'").out;
}

TEST_CASE(exact_helices_are_fitted_exactly_around_any_beam_spot) {
  const ToyParticle particles[] = {
      {0, 1, -3.1, 0.5, .z = 2}, {0, -0.5, 1, -1.2, .z = -3}, {0, 0.001, 3.14, 0, .z = 7}};
  write_toy(1, 0.3, -0.2, COUNT_OF(particles), particles);
  run_quickly(TOY " --set 'shared.beam_spot=[0.3, -0.2, 1]'");
  assert_string_equal(of_tracks("quality || ':' || n_hits || ':' || charge"), "6:8:1 6:8:-1 6:8:1");
  for (int i = 0; i < COUNT_OF(particles); i++)
    assert_near(sql_real("t.db",
                         "SELECT min(abs(q_over_pt - %g) + abs(phi - %g) + abs(cot_theta - %g) +"
                         " abs(zip - %g) + abs(tip) + chi2) FROM tracks",
                         particles[i].q_over_pt, particles[i].phi, particles[i].cot,
                         particles[i].z - 1),
                0, 3e-5);
  assert_int_equal(counted("tracker", "hits_off_surface"), 0);
  run_quickly(TOY " --set 'shared.beam_spot=[0.3, -0.2, 1]' --set shared.b_field=-0.006"
                  " --set 'shared.surfaces.h.r=[70, 71]'");
  assert_string_equal(of_tracks("charge"), "-1 1 -1");
  assert_int_equal(counted("tracker", "hits_off_surface"), 3);
}

TEST_CASE(holes_are_bridged_and_overlaps_are_taken_in_order) {
  WRITE_TOY(1, {0, 0.8, 0, 0.3, .missing = 0x30}, {0, 0.8, 1, 0.3, .missing = 0x04},
            {0, -0.8, 2, 0.3, .missing = 0x80, .doubled = 0x53});
  run_quickly(TOY);
  assert_string_equal(of_tracks("n_hits || ':' || n_layers || ':' || n_holes || ':' || pass"),
                      "6:6:2:1 7:7:1:2 11:7:0:1");
  // The file lists each particle's hits from the inside.
  assert_int_equal(sql_int("t.db", "SELECT count(DISTINCT hit - position) FROM track_hits"), 3);
  run_quickly(TOY " --set shared.max_layer_hits=1");
  assert_string_equal(of_tracks("n_hits"), "6 7 7");
}

TEST_CASE(the_final_fit_adds_the_hits_inside_the_seed) {
  WRITE_TOY(1, {0, 0.8, 0, 0.3, .doubled = 0x01});
  run_quickly(TOY " --set shared.pairs.ab=null");
  assert_int_equal(counted("refit", "added_hits"), 2);
  assert_string_equal(sql_text("t.db", "SELECT group_concat(hit, '') FROM"
                                       " (SELECT hit FROM track_hits ORDER BY position)"),
                      "012345678");
}

TEST_CASE(a_looper_ends_where_it_turns_back_and_empty_events_are_ordinary) {
  WRITE_TOY(4, {1, 6, 0, .cot = 0.1}, {3, 1, 0, .cot = 3.5});
  run_quickly(TOY " --batch 4 --set shared.min_track_hits=5");
  assert_string_equal(of_tracks("event || ':' || n_hits || ':' || round(pt, 3)"),
                      "1:7:0.167 3:5:1.0");
  assert_int_equal(counted("*_follow", "loopers"), 1);
  assert_int_equal(counted("*_follow", "reached_edge"), 1);
  assert_int_equal(
      sql_int("t.db", "SELECT count(*) FROM counts WHERE node = 'refit' AND name = 'rows'"), 4);
  run_quickly(TOY " --select 0,2 --batch 2 --debug poison,separate");
  assert_int_equal(rows_of("refit"), 0);
}

// Errors that no double can hold beside those of the hits.
TEST_CASE(a_fit_that_loses_its_covariance_is_counted_and_makes_no_track) {
  run_quickly(SIMULATED " --set shared.seed_error_position=1e6");
  const int64_t lost = counted("*_follow", "lost_covariance");
  assert_true(lost > 100);
  run_quickly(SIMULATED " --set refit.refit_inflation=1e30");
  assert_true(counted("refit", "failed_fits") > 100);
  assert_int_equal(counted("refit", "failed_fits") + rows_of("refit"),
                   counted("*_resolve", "accepted_candidates"));
  assert_int_equal(sql_int("t.db",
                           "SELECT count(*) FROM tracks WHERE NOT coalesce(pt > 0 AND err_phi > 0"
                           " AND err_q_over_pt > 0 AND err_zip > 0 AND chi2 >= 0, 0)"),
                   0);
  assert_contains(losses(), "refit covariance after");
}

TEST_CASE(losses_say_where_following_stopped) {
  WRITE_TOY(1, {0, 0.8, 0, 0.3, .missing = 0x70});
  run_quickly(TOY);
  assert_string_equal(losses(), " follow holes after d 1 \n");
  run_quickly(TOY " --set shared.min_track_hits=5 --set shared.max_holes=3");
  assert_string_equal(of_tracks("n_holes"), "3");
  assert_string_equal(losses(), "");

  // A track with just half of its particle's hits is as good as lost.
  WRITE_TOY(1, {0, 0.8, 0, 0.3, .missing = 0x10, .doubled = 0xe0});
  run_quickly(TOY " --set shared.min_track_hits=4 --set shared.max_holes=0");
  assert_int_equal(numerator("efficiency"), 1);
  assert_string_equal(losses(), " follow holes after d 1 \n");
  run_quickly(TOY " --set refit.refit_min_pt=2");
  assert_string_equal(losses(), " refit pt after h 1 \n");
  run_quickly(TOY " --set shared.max_chi2_per_hit=0");
  assert_string_equal(losses(), " follow chi2 after h 1 \n");
  run_quickly(TOY " --set shared.phi_cut=10");
  assert_string_equal(losses(), " doublets azimuth bc 1 \n");
}

TEST_CASE(every_particle_without_a_full_track_has_one_cause) {
  run_quickly(SIMULATED " --set hits.simulation.hit_efficiency=0.8");
  const int64_t missed = denominator("full_efficiency") - numerator("full_efficiency");
  assert_true(missed > 20);
  assert_int_equal(rows_of("losses"), missed);
}

// Taking them one by one has one result: a candidate is accepted if and only if it shares at most
// two hits with the better accepted ones.
TEST_CASE(candidates_are_resolved_as_if_one_by_one_and_passes_share_no_hit) {
  run_quickly(SIMULATED " --set shared.min_quality=dup --set shared.chi2_penalty=0"
                        " --set pass1_fishbone=null --set 'store=[candidates, candidate_hits]'");
  sql_run(
      "t.db",
      "CREATE TABLE h AS SELECT event, track, hit, pass, fate = 5 AS accepted,"
      " (n_hits - n_holes) * 100000 - track AS score"
      " FROM candidates JOIN candidate_hits USING (event, track) WHERE fate >= 4;"
      "CREATE INDEX by_hit ON h (event, hit);"
      "CREATE TABLE c AS SELECT accepted, sum(EXISTS (SELECT 1 FROM h b WHERE (b.event, b.hit) ="
      " (a.event, a.hit) AND b.accepted AND b.score > a.score)) AS shared FROM h a GROUP BY event, "
      "track");
  assert_true(sql_int("t.db", "SELECT count(*) FROM c WHERE NOT accepted") > 50);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM c WHERE accepted != (shared <= 2)"), 0);
  assert_int_equal(sql_int("t.db", "SELECT count(DISTINCT pass) FROM h WHERE accepted"), 3);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM h a JOIN h b USING (event, hit)"
                                   " WHERE a.accepted AND b.pass > a.pass"),
                   0);
}

TEST_CASE(no_way_of_running_changes_a_bit) {
  static const char events[] =
      "trackml --simulate 3 --set hits.simulation.pileup=2"
      " --set 'store=[tracks, track_hits, vertices, candidates, candidate_hits]'"
      " --storage none --backend cpu";
  static const char *const ways[] = {"--debug poison,reverse --batch 3",
                                     "--debug plain,separate --batch 2"};
  const char *expected = output_hash("%s --threads 1", events);
  for (int i = 0; i < COUNT_OF(ways); i++)
    assert_string_equal(output_hash("%s %s", events, ways[i]), expected);
}

TEST_CASE(a_gpu_agrees_on_loopers_empty_events_and_lost_covariances) {
  need_gpu();
  WRITE_TOY(4, {1, 6, 0, .cot = 0.1}, {3, 1, 0, 0.3, .missing = 0x70, .doubled = 0x03});
  static const char *const cases[] = {TOY, TOY " --select 0,2",
                                      SIMULATED " --set shared.seed_error_position=1e6",
                                      SIMULATED " --set refit.refit_inflation=1e30"};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_contains(recoflow("verify %s --debug poison", cases[i]), "the same bits");
}

TEST_CASE(the_window_is_wide_enough_and_its_bins_change_nothing) {
  run_quickly(SIMULATED);
  run_quickly(SIMULATED " --set tracker.azimuth_bins=1 --set tracker.length_bins=1");
  run_quickly(SIMULATED " --set tracker.azimuth_bins=1000 --set tracker.length_bins=37");
  assert_int_equal(sql_int("t.db", "SELECT count(DISTINCT output_hash) FROM runs"), 1);
  const int64_t found = numerator("hit_efficiency");
  run_quickly(SIMULATED " --set shared.window_sigmas=20");
  assert_int_equal(numerator("hit_efficiency"), found);
}

TEST_CASE(only_the_last_node_has_tracks_and_the_tools_work_on_them) {
  recoflow("run " SIMULATED " -o t.db --set pass2=null");
  assert_string_equal(sql_text("t.db", "SELECT group_concat(DISTINCT node || quality) FROM tracks"),
                      "vertices6");
  assert_int_equal(sql_int("t.db", "SELECT max(pass) FROM tracks"), 2);
  assert_int_equal(
      sql_int("t.db", "SELECT passed FROM cutflow WHERE node = 'refit' AND cut = 'pt'"),
      rows_of("refit"));
  assert_between(metric("full_efficiency"), 0.97, 1);
  assert_int_equal(numerator("primary_vertex_efficiency"), 3);
  recoflow("report t.db -o report.html");
  assert_int_equal(shell("grep -q 'computed again from' report.html").status, 0);
  recoflow("tune " SIMULATED " -o t.db --set shared.max_hit_chi2=2 --vary shared.max_hit_chi2=1:30"
           " --maximize hit_efficiency --points 8");
  run_quickly("tuned.yaml --simulate 1 --seed 7");
  assert_between(metric("hit_efficiency"), 0.97, 1);
}

TEST_CASE(modules_outside_their_surfaces_get_a_warning) {
  run_quickly(SIMULATED);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM warnings"), 0);
  run_quickly(SIMULATED " --set 'shared.beam_spot=[0, 0, 2]'");
  assert_true(counted("tracker", "hits_off_surface") > 0);
  assert_contains(sql_text("t.db", "SELECT message FROM warnings WHERE node = 'tracker'"),
                  "is outside surfaces.p1");
}

TEST_CASE(mistakes_in_the_tracker_and_its_wires_are_named) {
  static const char *const mistakes[][2] = {
      {"shared.surfaces.e=null", "tracker.surfaces|the layer e is missing"},
      {"shared.surfaces.pipe={r: 2, z: [-9, 9]}", "surfaces.pipe|not `passive`"},
      {"shared.surfaces.e.passive=true", "surfaces.e|a layer cannot be passive"},
      {"shared.surfaces.e.r=[21, 20]", "surfaces.e.r|[least, greatest]"},
      {"shared.surfaces.e.z=5", "surfaces.e|a barrel must be longer in z"},
      {"shared.b_field=0", "tracker.b_field|needs a field"},
      {"tracker.coil_length=100", "coil_length|coil_radius"},
      {"tracker.field_centre=[1, 2]", "field_centre|[x, y, z]"},
      {"refit.inputs.hits=pass2_unused_hits", "refit|all hits"},
      {"refit.inputs.candidates=pass1_follow", "refit|`resolve`"}};
  WRITE_TOY(1, {0, 1, 0, .cot = 0});
  for (int i = 0; i < COUNT_OF(mistakes); i++)
    assert_refused(mistakes[i][1], "run " TOY " -o t.db --set '%s'", mistakes[i][0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(exact_helices_are_fitted_exactly_around_any_beam_spot),
      TEST(holes_are_bridged_and_overlaps_are_taken_in_order),
      TEST(the_final_fit_adds_the_hits_inside_the_seed),
      TEST(a_looper_ends_where_it_turns_back_and_empty_events_are_ordinary),
      TEST(a_fit_that_loses_its_covariance_is_counted_and_makes_no_track),
      TEST(losses_say_where_following_stopped),
      TEST(every_particle_without_a_full_track_has_one_cause),
      TEST(candidates_are_resolved_as_if_one_by_one_and_passes_share_no_hit),
      TEST(no_way_of_running_changes_a_bit),
      TEST(a_gpu_agrees_on_loopers_empty_events_and_lost_covariances),
      TEST(the_window_is_wide_enough_and_its_bins_change_nothing),
      TEST(only_the_last_node_has_tracks_and_the_tools_work_on_them),
      TEST(modules_outside_their_surfaces_get_a_warning),
      TEST(mistakes_in_the_tracker_and_its_wires_are_named)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
