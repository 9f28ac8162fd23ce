// Which rows become particles, under which numbers, and what is refused.
#include "tests/support/support.h"

#define PARTICLES "nodes:\n  particles: {module: table, params: {name: particles}}\n"

static void run_on_files(const char *pipeline) {
  write_file("mine.yaml", pipeline);
  recoflow("run mine.yaml -i in -o a.db --debug poison,separate");
}

TEST_CASE(rows_that_take_no_part_are_counted_and_an_empty_event_has_its_sums) {
  write_file("in/events.csv", "event\n0\n1\n");
  write_file("in/particles.csv", "event,pt,eta,phi,m\n"
                                 "0,nan,0,0,0\n0,9,21,0,0\n0,9,0,inf,0\n0,9,0,0,-1\n0,1e39,0,0,0\n"
                                 "0,9,4,0,0\n0,-2,0,0,0\n0,0,0,0,0\n0,1e-200,0,0,0\n0,10,0,0,0\n");
  run_on_files(PARTICLES "  jets: {inputs: {rows: particles}}\n"
                         "  pileup: {inputs: {rows: particles}}\n"
                         "  missing_et: {inputs: {rows: particles}}\n"
                         "shared: {mass: m, where: abs(eta) < 3}\n"
                         "store: [jets, jet_constituents, pileup, missing_et]\n");
  assert_string_equal(sql_text("a.db", "SELECT group_concat(name || ' ' || value) FROM counts"
                                       " WHERE node = 'jets' AND event = 0"),
                      "invalid 5,not_positive 3,rejected 1,rows 1");
  assert_string_equal(sql_text("a.db", "SELECT group_concat(row) FROM jet_constituents"), "9");
  assert_string_equal(
      recoflow("query a.db 'SELECT met_x, met, met_phi > 3 AS back, sum_et, n_rows, rho, n_kept"
               " FROM missing_et JOIN pileup USING (event)' --format csv"),
      "met_x,met,back,sum_et,n_rows,rho,n_kept\n-8,8,1,8,4,0,1\n0,0,0,0,0,0,0\n");
  assert_near(sql_real("a.db", "SELECT met_phi FROM missing_et WHERE event = 1"), 0, 0);
}

TEST_CASE(constituents_go_by_the_keys_of_their_tables) {
  write_file("in/particles.csv", "event,pt,eta,phi\n0,50,4,0\n0,20,0,0\n0,30,0,2\n1,8,0,0\n");
  write_file("in/tracks.csv",
             "event,track,et,eta,phi\n0,70,15000,0,0.1\n0,7,1000,0,0.2\n1,0,0,0,0\n");
  run_on_files(PARTICLES
               "  tracks: {module: table, params: {name: tracks}}\n"
               "  central: {module: select, inputs: {rows: particles}, params: {where: eta < 1}}\n"
               "  jets: {inputs: {rows: [central, tracks]}, params: {to_gev: [1, 0.001]}}\n"
               "  large: {module: jets, inputs: {rows: jets}, params: {radius: 2, mass: mass}}\n"
               "store: [jets.jet_constituents, large.jet_constituents, jets, large]\n");
  static const char members[] =
      "SELECT group_concat(printf('%%d:%%d=%%d.%%d', event, jet, input, row), ' ')"
      " FROM jet_constituents WHERE node = '%s'";
  assert_string_equal(sql_text("a.db", members, "jets"),
                      "0:0=0.1 0:0=1.7 0:0=1.70 0:1=0.2 1:0=0.0");
  assert_string_equal(sql_text("a.db", members, "large"), "0:0=0.0 0:0=0.1 1:0=0.0");
  assert_near(sql_real("a.db", "SELECT energy FROM jets WHERE node = 'large'"), 66, 1e-4);
}

// The chain's clusters are in MeV, which the jets must see for themselves.
TEST_CASE(atlas_jets_subtracts_rho_and_sums_ht) {
  recoflow("run atlas-jets --simulate 3 " SMALL_CALORIMETER " --set jets.max_rapidity=1.5"
           " --set pileup.max_rapidity=1.5 --set shared.rho_cell_size=2 -o a.db");
  assert_true(sql_real("a.db", "SELECT max(rho) FROM pileup") > 0);
  assert_near(sql_real("a.db",
                       "SELECT max(abs(pt_subtracted - max(0, pt - rho * 0.16 * 3.14159265)) / pt)"
                       " FROM jets JOIN pileup USING (event)"),
              0, 1e-6);
  assert_near(sql_real("a.db", "SELECT sum(sum_et) FROM missing_et WHERE node = 'ht'"),
              sql_real("a.db", "SELECT sum(pt) FROM jets WHERE pt > 20 AND abs(eta) < 2.8"), 1e-3);
  assert_near(sql_real("a.db", "SELECT sum(energy) FROM jets"),
              sql_real("a.db", "SELECT sum(c.energy) / 1000 FROM jet_constituents AS j"
                               " JOIN calo_clusters AS c ON c.event = j.event AND cluster = row"),
              1e-2);
}

TEST_CASE(an_event_beyond_the_work_limit_fails_alone) {
  assert_int_equal(
      shell("mkdir in && (echo event,pt,eta,phi; echo 0,9,0,0; yes 1,1,0.5,0.5 | head -3000;"
            " echo 2,9,0,0) >in/particles.csv")
          .status,
      0);
  write_file("mine.yaml", PARTICLES "  jets: {inputs: {rows: particles}}\nstore: [jets]\n");
  // The first limit is met among the first neighbours, and the second in the steps.
  static const int limits[] = {100000, 10000000};
  for (int i = 0; i < COUNT_OF(limits); i++) {
    const Outcome outcome =
        shell("$RECOFLOW run mine.yaml -i in --batch 3 --set work_limit=%d -o a.db", limits[i]);
    assert_int_equal(outcome.status, RF_FAILED_EVENTS);
    assert_contains(outcome.err,
                    rf_text(test_pool, "event 1: jets: %d or more distances", limits[i] + 1));
    assert_string_equal(
        sql_text("a.db", "SELECT group_concat(event) FROM jets WHERE run = %d", i + 1), "0,2");
  }
}

TEST_CASE(mistakes_are_refused) {
  assert_refused("jets.pileup_removal|only anti-kt", "check atlas-jets --set jets.algorithm=kt");
  assert_refused("jets.power|algorithm: generalised", "check atlas-jets --set jets.power=1");
  assert_refused("jets.radius|out of range", "check atlas-jets --set jets.radius=0");
  assert_refused("jets.mass|2 values for 1 table", "check atlas-jets --set 'jets.mass=[0, 1]'");
  assert_refused("jets.mass|did you mean 'mass'", "check atlas-jets --set jets.mass=mas");
  assert_refused("jets.pt|in MeV|to_gev", "check atlas-jets --set jets.pt=et/1000");
  write_file("own-pt.yaml",
             "extends: atlas-jets\n"
             "nodes:\n"
             "  scaled: {module: define, inputs: {rows: moments}, params: {columns: {pt: et}}}\n"
             "  jets: {inputs: {rows: scaled}}\n");
  assert_refused("jets.pt|in MeV|to_gev", "check own-pt.yaml");
  recoflow("check own-pt.yaml --set jets.to_gev=0.001");
  assert_refused("jets|calo_cells needs the columns eta and phi",
                 "check atlas-jets --set jets.inputs.rows=split.calo_cells");
  assert_refused("ht|pt_subtracted",
                 "check atlas-jets --set jets.pileup_removal=none --set ht.pt=pt_subtracted");
}

TEST_CASE(the_manuals_examples_run) {
  need_full_speed();
  assert_contains(run_page("jets.md").out, "pt_subtracted");
  shell("sed -n '/^extends:/,/^store:/p' \"$RECOFLOW_SOURCE/docs/jets.md\" >mine.yaml");
  recoflow("run mine.yaml --simulate 2 --set hits.simulation.pileup=2 -o a.db");
  assert_int_equal(sql_int("a.db", "SELECT count(DISTINCT node || input) FROM jet_constituents"),
                   3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(rows_that_take_no_part_are_counted_and_an_empty_event_has_its_sums),
      TEST(constituents_go_by_the_keys_of_their_tables),
      TEST(atlas_jets_subtracts_rho_and_sums_ht),
      TEST(an_event_beyond_the_work_limit_fails_alone),
      TEST(mistakes_are_refused),
      TEST(the_manuals_examples_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
