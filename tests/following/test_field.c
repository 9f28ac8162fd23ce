// The field from a table: its forms, its centre, and files that are wrong.
#include <math.h>

#include "tests/following/toy.h"

// 2 T everywhere is the toy's own field, to 0.07%. `slope` makes Bz fall as z^2 away from `centre`.
static const char *map_text(const char *line, double unit, int first_z, double slope,
                            double centre) {
  const char *text = "";
  for (int z = first_z; z <= 120; z += 20)
    for (int r = 0; r <= 80; r += 40) {
      const double dz = z - centre;
      text = rf_text(
          test_pool, "%s%s", text,
          rf_text(test_pool, line, r * unit, z * unit, slope * r * dz, 2 - slope * dz * dz));
    }
  return text;
}

static void write_table(double unit, int first_z, double slope, double centre) {
  write_file("in/field.csv", rf_text(test_pool, "r,z,Br,Bz\n%s",
                                     map_text("%g,%g,%.9g,%.9g\n", unit, first_z, slope, centre)));
}

static double fitted_pt(const char *options) {
  run_quickly(TOY " %s", options);
  return sql_real("t.db", "SELECT max(pt) FROM tracks WHERE " LAST_RUN);
}

static const char *warnings(void) {
  return sql_text("t.db", "SELECT coalesce(group_concat(message), '') FROM warnings WHERE " LAST_RUN
                          " AND node = 'tracker'");
}

TEST_CASE(every_form_of_a_map_is_used_unasked_and_gives_one_fit) {
  WRITE_TOY(1, {0, 1, 0, .cot = -1.2});
  assert_near(fitted_pt(""), 1, 1e-5);
  write_table(1, -120, 0, 0);
  assert_near(fitted_pt(""), 2 * 0.00299792458 / 0.006, 1e-5);
  write_table(1, -120, 1e-5, 0);
  const double pt = fitted_pt("");
  assert_between(pt, 0.97, 0.995);
  assert_string_equal(warnings(), "");
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM inputs WHERE " LAST_RUN
                                   " AND path LIKE '%%/in/field.csv'"),
                   1);
  write_table(1, 0, 1e-5, 0);
  assert_near(fitted_pt(""), pt, 1e-6);
  write_table(1, -120, 1e-5, 20);
  assert_true(fabs(fitted_pt("") - pt) > 5e-3);
  assert_near(fitted_pt("--set 'tracker.field_centre=[0, 0, -20]'"), pt, 1e-6);

  assert_int_equal(shell("rm in/field.csv").status, 0);
  static const char *const lines[] = {"%g %g %.9g %.9g\n", "  %g\t%g\t%.9g\t%.9g\r\n",
                                      "%g,%g,%.9g,%.9g\n"};
  static const char *const tops[] = {"", "# made by hand\n\n", "r,z,br,bz\n"};
  for (int i = 0; i < COUNT_OF(lines); i++) {
    write_file("in/field.txt",
               rf_text(test_pool, "%s%s", tops[i], map_text(lines[i], 10, -120, 1e-5, 0)));
    assert_near(fitted_pt(""), pt, 1e-6);
  }
  assert_string_equal(output_hash("toy.yaml -i in/*"), output_hash(TOY));
  assert_int_equal(shell("mkdir g && mv in/field.txt g").status, 0);
  assert_near(fitted_pt("-g g"), pt, 1e-6);
  assert_int_equal(shell("gzip g/field.txt").status, 0);
  assert_near(fitted_pt("-g g"), pt, 1e-6);
}

TEST_CASE(a_source_of_pixels_maps_a_field_too) {
  write_file("cells.yaml", "extends: [trackml, detectors/trackml-cells]\n"
                           "nodes: {digis: {tables: null}}\n");
  recoflow("export cells.yaml --simulate 1 --set hits.simulation.pileup=0 --format npz -o in");
  write_file("in/map.csv", "r,z,br,bz\n0,0,0,3\n110,0,0,3\n0,300,0,3\n110,300,0,3\n");
  run_quickly("cells.yaml -g in/geometry -i in --set digis.tables.field.file=map");
  assert_contains(warnings(), "has 3 T at the origin");
}

TEST_CASE(a_doubtful_map_gets_a_warning) {
  WRITE_TOY(1, {0, 1, 0, .cot = 0.5});
  write_table(10, -120, 0, 0);
  fitted_pt("");
  assert_contains(warnings(), "if it is in mm");
  fitted_pt("--set 'hits.tables.field.columns={r: {scale: 0.1}, z: {scale: 0.1}}'");
  assert_string_equal(warnings(), "");
  write_table(0.01, -120, 0, 0);
  fitted_pt("");
  assert_contains(warnings(), "less than the layers do");
  write_table(1, -120, 0, 0);
  fitted_pt("--set hits.tables.field.columns.bz.scale=10");
  assert_contains(warnings(), "has 20 T at the origin");
  write_file("in/field.csv", "r,z,br,bz\n40,0,0,2\n70,0,0,2\n40,100,0,2\n70,100,0,2\n");
  fitted_pt("");
  assert_contains(warnings(), "begins at r = 40 cm");
  assert_contains(shell("$RECOFLOW run " TOY " -o t.db --set hits.tables.field.file=mine").err,
                  "warning: the input has no table 'mine'; going on without `field`");
}

TEST_CASE(a_map_that_only_python_reads_gets_a_warning) {
  WRITE_TOY(1, {0, 1, 0, .cot = 0.5});
  write_file("in/field.parquet", "PAR1");
  write_file("g/field.root", "root");
  assert_contains_all(succeed("$RECOFLOW run " TOY " -g g -o t.db").err,
                      "warning: going on without in/field.parquet: Parquet files|"
                      "warning: going on without g/field.root: ROOT files");
}

TEST_CASE(a_map_without_a_field_loses_every_seed_cleanly) {
  WRITE_TOY(1, {0, 1, 0, .cot = 0.5});
  write_file("in/field.txt", "0 0 0 0\n700 0 0 0\n0 1000 0 0\n700 1000 0 0\n");
  assert_true(isnan(fitted_pt("")));
  assert_contains(warnings(), "has 0 T");
  assert_int_equal(sql_int("t.db", "SELECT value FROM counts WHERE node = 'pass1_follow'"
                                   " AND name = 'lost_covariance'"),
                   1);
}

TEST_CASE(a_bad_map_is_refused_with_its_place_and_cause) {
  static const char *const cases[][2] = {
      {"", "field.txt|empty"},
      {"0 0 0 2\n9 0 0 2\n", "field.txt|two values of z"},
      {"0 0 0 2\n9 0 0 2\n0 9 0 2\n", "field.txt|3 rows do not fill"},
      {"0 0 0 2\n9 0 0 2\n0 9 0 2\n9 0 0 2\n", "field.txt:4|listed twice"},
      {"0 0 0 2\n1 0 0 2\n9 9 0 2\n", "field.txt|of r|not evenly spaced"},
      {"-9 0 0 2\n9 0 0 2\n-9 9 0 2\n9 9 0 2\n", "field.txt|r is negative"},
      {"0 0 0 2\n9 0 0 nan\n", "field.txt:2|bz"},
      {"0 0 0 2\n9 0 0\n", "field.txt:2|3 fields"},
      {"0 0 0 0 0 2\n", "field.txt:1: 6 fields, but each line must have 4: r, z, br, bz"}};
  WRITE_TOY(1, {0, 1, 0, .cot = 0});
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_file("in/field.txt", cases[i][0]);
    assert_refused(cases[i][1], "run " TOY " -o t.db");
  }
  write_file("in/field.txt", map_text("%g %g %g %g\n", 10, 0, 0, 0));
  write_file("in/field.csv", "r,z,bz\n0,0,2\n");
  assert_refused("field.csv|'br'", "run " TOY " -o t.db");
  write_table(1, 0, 0, 0);
  assert_refused("field.csv|field.txt too", "run " TOY " -o t.db");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(every_form_of_a_map_is_used_unasked_and_gives_one_fit),
                                     TEST(a_source_of_pixels_maps_a_field_too),
                                     TEST(a_doubtful_map_gets_a_warning),
                                     TEST(a_map_that_only_python_reads_gets_a_warning),
                                     TEST(a_map_without_a_field_loses_every_seed_cleanly),
                                     TEST(a_bad_map_is_refused_with_its_place_and_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
