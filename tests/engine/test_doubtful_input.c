// Input in the wrong unit gets a warning that names the cause, and sound input gets none.

#include "tests/support/support.h"

// Saves two simulated events in `in`, and returns the arguments that run them.
static const char *saved(const char *pipeline) {
  const char *arguments = save_simulation(pipeline, 2);
  assert_string_equal(shell("$RECOFLOW run %s -o a.db", arguments).err, "");
  return arguments;
}

static void assert_warns(const char *piece, const char *arguments, const char *setting) {
  const Outcome outcome =
      shell("rm -f a.db; $RECOFLOW run %s --set '%s' -o a.db", arguments, setting);
  assert_int_equal(outcome.status, 0);
  assert_contains(outcome.err, piece);
  assert_contains(sql_text("a.db", "SELECT group_concat(node || ': ' || message) FROM warnings"),
                  piece);
}

#define SCALED(factor) "{x: {scale: " #factor "}, y: {scale: " #factor "}, z: {scale: " #factor "}}"

TEST_CASE(doubtful_hits_get_a_warning) {
  const char *run = saved("cms-pixel --set hits.simulation.pileup=2");
  assert_warns("further out than their modules", run, "hits.tables.hits.columns=" SCALED(10));
  assert_warns("further out than their hits", run, "hits.tables.modules.columns=" SCALED(10));
  assert_warns("do not lie on their modules", run, "hits.tables.modules.columns={x: y, y: x}");
  assert_warns("variances in cm^2", run,
               "hits.tables.hits.columns={var_x: {scale: 700}, var_y: {scale: 700}}");
  assert_warns("relative_to_beam=false", run, "shared.beam_spot=[0.1, 0.2, 0]");
  assert_warns("links: nothing is left", run,
               "links.dca_cut_inner=0' --set 'links.dca_cut_outer=0");
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM warnings"), 1);
  assert_warns("if they are in mm", "cms-pixel -i in", "hits.tables.hits.columns=" SCALED(10));
  recoflow("report a.db -o report.html");
  assert_int_equal(shell("grep -q 'if they are in mm' report.html").status, 0);
}

TEST_CASE(doubtful_cells_get_a_warning) {
  const char *run = saved("atlas-calo " SMALL_CALORIMETER);
  assert_warns("`scale` of 1000", run, "cells.tables.cells.columns.energy.scale=0.001");
  assert_warns("noise below 0.5 MeV", run, "cells.tables.geometry.columns.noise.scale=0.001");
  assert_warns("if the geometry is in cm", run, "cells.tables.geometry.columns=" SCALED(0.1));
  assert_string_equal(shell("$RECOFLOW run %s --set 'cells.tables.geometry.columns=" SCALED(
                                0.1) "' --set cells.doubtful_size=0 -o a.db",
                            run)
                          .err,
                      "");
  assert_warns("swapped", run, "cells.tables.geometry.columns={eta: phi, phi: eta}");
  write_file("in/geometry/neighbours.csv", "cell,neighbour,kind\n");
  assert_warns("`neighbours` is empty", run, "description=alone");
}

TEST_CASE(doubtful_rechits_get_a_warning) {
  const char *run = saved("cms-pf-hcal");
  assert_warns("0.1 for mm", run, "rechits.tables.cells.columns=" SCALED(10));
  assert_warns("if they are in MeV", run, "rechits.tables.rechits.columns.energy.scale=1000");
  assert_warns("rechits: nothing is left", run, "rechits.tables.rechits.columns.energy.scale=1e-6");
}

TEST_CASE(named_pipelines_give_no_warning_on_sound_events) {
  need_full_speed();
  need_reference_data();
  const Outcome outcome =
      shell("cd \"$RECOFLOW_SOURCE/tests/released\" && cat simulated.txt reference.txt |"
            " while read -r hash arguments; do eval \"\\$RECOFLOW run $arguments --storage none -o "
            "$OLDPWD/a.db\" || exit; done");
  assert_int_equal(outcome.status, 0);
  assert_string_equal(
      sql_text("a.db", "SELECT coalesce(group_concat(pipeline || ': ' || warnings.message), '') "
                       "FROM warnings JOIN runs USING (run)"),
      "");
}

TEST_CASE(rechits_without_a_time_give_only_their_energy) {
  write_file("g/cells.csv", "cell,detector,depth,x,y,z\n0,0,1,181,0,10\n1,0,1,181,16,10\n2,0,1,181,"
                            "-16,10\n3,0,2,190,0,10.5\n");
  write_file("g/neighbours.csv", "cell,neighbour,kind\n0,1,1\n1,0,0\n0,2,0\n2,0,1\n");
  static const char *const marks[] = {"-999", "nan", "", "-120"};
  for (int i = 0; i < COUNT_OF(marks); i++) {
    write_file("rechits.csv",
               rf_text(test_pool, "cell,energy,time\n0,8,%s\n1,3,2\n2,1,12\n3,4,%s\n", marks[i],
                       marks[i]));
    recoflow("run cms-pf-hcal -g g -i rechits.csv -o %d.db --set 'store=[pf_clusters.pf_clusters, "
             "pf_multi_depth]' %s",
             i, i == 3 ? "--set 'rechits.no_time=[-999, -120]'" : "");
    const char *database = rf_text(test_pool, "%d.db", i);
    assert_string_equal(
        sql_text(database,
                 "SELECT group_concat(energy || ' ' || coalesce(time, 'none')) FROM pf_clusters"),
        "12.0 3.0,4.0 none");
    assert_string_equal(
        sql_text(database, "SELECT group_concat(energy || ' ' || time) FROM pf_multi_depth"),
        "16.0 3.0");
  }
}

TEST_CASE(a_cell_without_a_time_is_neither_late_nor_in_the_mean) {
  write_file("g/cells.csv", "sampling,x,y,z,eta,phi,deta,dr,dz,volume,noise\n2,1700,0,0,0,0,0.025,"
                            "150,0,1e5,40\n2,1700,42,0,0,0.025,0.025,150,0,1e5,40\n");
  write_file("g/neighbours.csv", "cell,neighbour,kind\n0,1,1\n1,0,0\n");
  write_file("cells.csv", "cell,energy,time,provenance\n0,700,-999,8192\n1,100,3,8192\n");
  recoflow("run atlas-calo -g g -i cells.csv -o a.db --set grow.time_cut=true");
  assert_string_equal(
      sql_text("a.db", "SELECT group_concat(energy || ' ' || time) FROM calo_clusters"),
      "800.0 3.0");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(doubtful_hits_get_a_warning),
                                     TEST(doubtful_cells_get_a_warning),
                                     TEST(doubtful_rechits_get_a_warning),
                                     TEST(named_pipelines_give_no_warning_on_sound_events),
                                     TEST(rechits_without_a_time_give_only_their_energy),
                                     TEST(a_cell_without_a_time_is_neither_late_nor_in_the_mean)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
