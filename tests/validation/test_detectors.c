// Detectors besides CMS Phase-1, from YAML and tables alone.
#include "tests/validation/checks.h"

TEST_CASE(trackml_reaches_its_targets_on_the_full_event) {
  need_reference_data();
  const Outcome outcome = shell("db=$PWD/t.db && cd $DATA && "
                                "$RECOFLOW run trackml-pixel -g trackml -i trackml/full -o $db");
  assert_int_equal(outcome.status, 0);
  assert_int_equal(rows_of("hits"), 56290);
  assert_between(metric("efficiency"), 0.95, 1);
  assert_between(metric("fake_rate"), 0, 0.05);

  // The same rule again, straight from the files: in mm, and with rows of the whole hits table.
  import_table(
      "t.db", "file",
      rf_text(test_pool, "%s/trackml/full/event000001005-particles.csv.gz", need_reference_data()));
  sql_run("t.db", "CREATE TABLE truth AS SELECT q, vz / 10 AS z,"
                  " sqrt(px * px + py * py) AS pt, atan2(py, px) AS phi,"
                  " asinh(pz / sqrt(px * px + py * py)) AS eta,"
                  " nhits >= 8 AND vx * vx + vy * vy < 0.25 AS prompt FROM file;"
                  "CREATE INDEX by_eta ON tracks(eta)");
  const char *wanted = "FROM truth AS p WHERE prompt AND pt > 1 AND abs(eta) < 2.5";
  assert_int_equal(denominator("efficiency"), sql_int("t.db", "SELECT count(*) %s", wanted));
  assert_int_equal(
      numerator("efficiency"),
      sql_int("t.db",
              "SELECT count(*) %s AND EXISTS (SELECT 1 FROM tracks AS t WHERE quality = 6"
              " AND charge = q AND t.eta BETWEEN p.eta - 0.01 AND p.eta + 0.01"
              " AND cos(t.phi - p.phi) > cos(0.01)"
              " AND abs(zip - z) < 0.1 AND abs(t.pt / p.pt - 1) < 0.3)",
              wanted));
}

TEST_CASE(trackml_uses_the_truth_table_where_there_is_one) {
  need_reference_data();
  run_quickly("trackml-pixel -g $DATA/trackml -i $DATA/trackml/small");
  assert_between(metric("efficiency"), 0.9, 1);
  assert_between(metric("fake_rate"), 0, 0.05);
  assert_true(sql_int("t.db", "SELECT min(n_layers) FROM reference_particles") >= 3);
  assert_true(sql_int("t.db", "SELECT max(particle) FROM track_matches") > (int64_t)1 << 53);
}

TEST_CASE(trackml_holds_on_simulated_events_with_a_long_beam_spot) {
  need_full_speed();
  run_quickly("trackml-pixel --simulate 2 --storage none");
  assert_between(metric("efficiency"), 0.92, 1);
  assert_between(metric("fake_rate"), 0, 0.05);
}

// The share of reference particles with hits on enough layers that are found.
static double efficiency_on_four_layers(void) {
  return sql_real("t.db",
                  "SELECT avg(track IS NOT NULL) FROM reference_particles WHERE n_layers >= 4");
}

TEST_CASE(phase_2_at_pile_up_200) {
  recoflow("run cms-pixel-phase2 --simulate 1 -o t.db");
  assert_int_equal(
      sql_int("t.db", "SELECT count(*) FROM cuts WHERE node = 'hits' AND key LIKE '%%.shape'"), 28);
  assert_int_equal(
      sql_int("t.db",
              "SELECT count(DISTINCT key) FROM cutflow WHERE node = 'doublets' AND passed > 0"),
      55);
  assert_true(rows_of("hits") > 100000);
  assert_between(efficiency_on_four_layers(), 0.9, 1);
  assert_between(metric("fake_rate"), 0, 0.1);
  assert_true(
      sql_int("t.db", "SELECT count(*) FROM tracks WHERE abs(eta) > 3.5 AND n_layers >= 8") > 10);
}

TEST_CASE(a_central_heavy_ion_collision) {
  need_full_speed();
  run_quickly("cms-pixel-hion --simulate 1");
  assert_true(rows_of("hits") > 50000 && denominator("efficiency") > 2000);
  assert_between(efficiency_on_four_layers(), 0.95, 1);
  assert_between(metric("fake_rate"), 0, 0.25);
  assert_int_equal(numerator("primary_vertex_efficiency"), 1);
}

TEST_CASE(the_worked_example_runs_as_its_page_says) {
  assert_int_equal(shell("cp -R \"$RECOFLOW_SOURCE/examples\" .").status, 0);
  run_page("own-detector.md");
  const char *figure = "SELECT value FROM metrics WHERE run = 1 AND name = '%s'";
  assert_between(sql_real("toy/toy.db", figure, "efficiency"), 0.96, 1);
  assert_between(sql_real("toy/toy.db", figure, "fake_rate"), 0, 0.01);
  // The file has 14 particles with hits on four layers or more.
  assert_int_equal(
      sql_int("toy/toy.db", "SELECT count(*) FROM tracks WHERE run = 2 AND quality = 6"), 14);

  assert_between(sql_real("toy/full.db", figure, "full_efficiency"), 0.98, 1);
  assert_between(sql_real("toy/full.db", figure, "hit_efficiency"), 0.98, 1);
  assert_between(sql_real("toy/full.db", figure, "fake_rate"), 0, 0.005);
  assert_between(sql_real("toy/full.db", figure, "q_over_pt_pull_mean"), -0.15, 0.15);
  assert_true(sql_real("toy/full.db", "SELECT avg(n_layers) FROM tracks WHERE run = 1") > 7);
  const char *pull = "SELECT value FROM metrics WHERE run = %d AND name = 'q_over_pt_pull_width'";
  assert_between(sql_real("toy/full.db", pull, 2), 1.25, 2);
  assert_between(sql_real("toy/full.db", pull, 3), 0.9, 1.15);
  assert_between(sql_real("toy/full.db", pull, 4), 0.5, 0.85);
}

// The simulator shares no propagation with the filter, so the pulls test both.
TEST_CASE(the_whole_tracker_pipelines_need_no_file_to_simulate) {
  need_full_speed();
  static const char *const pipelines[] = {"acts-generic", "trackml"};
  static const char *const parameters[] = {"q_over_pt", "cot_theta", "phi", "tip", "zip"};
  for (int i = 0; i < COUNT_OF(pipelines); i++) {
    run_quickly("%s --simulate 3 --set hits.simulation.pileup=40 --set 'store=[hits, tracks]'",
                pipelines[i]);
    assert_int_equal(sql_int("t.db", "SELECT count(DISTINCT layer) FROM hits WHERE " LAST_RUN), 48);
    assert_int_equal(sql_int("t.db", "SELECT count(*) FROM warnings"), 0);
    assert_between(metric("full_efficiency"), 0.97, 1);
    assert_between(metric("hit_efficiency"), 0.97, 1);
    assert_between(metric("fake_rate"), 0, 0.01);
    for (int p = 0; p < COUNT_OF(parameters); p++) {
      assert_between(metric(rf_text(test_pool, "%s_pull_mean", parameters[p])), -0.2, 0.2);
      assert_between(metric(rf_text(test_pool, "%s_pull_width", parameters[p])), 0.8, 1.2);
    }
  }
  // The coil is really there: taken as uniform, forward tracks are far too stiff.
  run_quickly("trackml --simulate 1 --set hits.simulation.pileup=40 --set tracker.coil_length=0"
              " --set tracker.coil_radius=0");
  assert_between(sql_real("t.db", "SELECT avg(pt_residual) FROM reference_particles WHERE " LAST_RUN
                                  " AND abs(eta) > 1.8"),
                 0.05, 0.3);
}

TEST_CASE(proposed_pairs_replace_a_pipelines_own) {
  need_full_speed();
  const char *quiet = "--set hits.simulation.pileup=10";
  write_file("soft.yaml",
             recoflow("propose cms-pixel --simulate 10 %s --min-pt 0.3 --min-share 0.03", quiet));
  const char *soft = "--simulate 3 --seed 2 --set validation.reference_min_pt=0.35 --set "
                     "validation.reference_min_layers=4";
  run_quickly("cms-pixel %s %s", quiet, soft);
  const double before = metric("efficiency");
  run_quickly("soft.yaml %s %s", quiet, soft);
  assert_true(metric("efficiency") > before + 0.1);
  const char *cut = "SELECT value FROM cuts WHERE " LAST_RUN
                    " AND node = 'doublets' AND name = '%s' AND key = '%s'";
  assert_string_equal(sql_text("t.db", cut, "pairs", "p1_p3.use"), "never");
  assert_string_equal(sql_text("t.db", cut, "pairs", "b3_b4.starts"), "never");
  assert_between(sql_real("t.db", cut, "doublet_pt_min", "b1_b2"), 0.15, 0.3);
}

TEST_CASE(propose_says_what_it_lacks) {
  write_file("in/hits.csv", "event,x,y,z,layer\n1,3,0,0,0\n");
  assert_refused("no truth", "propose cms-pixel -i in");
  assert_refused("no layer pair|--min-pt", "propose cms-pixel --simulate 1 --min-pt 5000");
  assert_refused("--coverage|0.5", "propose cms-pixel --simulate 1 --coverage 2");
  assert_refused("b_field", "propose atlas-calo --simulate 1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(trackml_reaches_its_targets_on_the_full_event),
      TEST(trackml_uses_the_truth_table_where_there_is_one),
      TEST(trackml_holds_on_simulated_events_with_a_long_beam_spot),
      TEST(phase_2_at_pile_up_200),
      TEST(a_central_heavy_ion_collision),
      TEST(the_worked_example_runs_as_its_page_says),
      TEST(the_whole_tracker_pipelines_need_no_file_to_simulate),
      TEST(proposed_pairs_replace_a_pipelines_own),
      TEST(propose_says_what_it_lacks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
