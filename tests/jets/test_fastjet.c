// Against FastJet and its SoftKiller, within the tolerances that come with the reference data.
#include "tests/support/support.h"

static const char *const settings[][2] = {
    {"antikt4", "algorithm: antikt, radius: 0.4, min_pt: 5"},
    {"antikt10", "algorithm: antikt, radius: 1.0, min_pt: 20"},
    {"kt6", "algorithm: kt, radius: 0.6, min_pt: 0"},
    {"cambridge8", "algorithm: cambridge, radius: 0.8"},
    {"general4", "algorithm: generalised, power: 0.5"},
    {"softkiller4", "pileup_removal: softkiller"}};

typedef struct {
  const char *folder, *tables, *particles;
} Case;

static void import_expected(Case sample, const char *database) {
  static const char *const tables[] = {"jets", "constituents", "pileup", "sums"};
  for (int i = 0; i < COUNT_OF(tables); i++)
    import_table(database, rf_text(test_pool, "their_%s", tables[i]),
                 rf_text(test_pool, "%s/jets/expected/%s/%s.npz", need_reference_data(),
                         sample.folder, tables[i]));
}

static const char *node(Case sample, const char *name, const char *module, const char *params) {
  return rf_text(test_pool, "  %s: {module: %s, inputs: {rows: [%s]}, params: {%s, %s}}\n", name,
                 module, sample.tables, sample.particles, params);
}

static void run_case(Case sample, RfNames grids) {
  RfNames lines = rf_split_text(
      test_pool, "store: [jets, jet_constituents, pileup, missing_et]\n|nodes:\n", "|");
  const RfNames tables = rf_split_text(test_pool, sample.tables, ", ");
  for (int i = 0; i < tables.count; i++)
    rf_add_name(test_pool, &lines,
                rf_text(test_pool, "  %s: {module: table, params: {name: %s}}\n", tables.items[i],
                        tables.items[i]));
  for (int i = 0; i < COUNT_OF(settings); i++)
    rf_add_name(test_pool, &lines, node(sample, settings[i][0], "jets", settings[i][1]));
  for (int i = 0; i < grids.count; i++)
    rf_add_name(test_pool, &lines,
                node(sample, rf_text(test_pool, "grid%d", i), "pileup", grids.items[i]));
  rf_add_name(test_pool, &lines, node(sample, "sums", "missing_et", ""));
  write_file("jets.yaml", rf_join_names(test_pool, lines, ""));
  recoflow("run jets.yaml -i \"$DATA/jets\" -o out.db --debug poison");
}

// Jets are matched by the list of their constituents, since a fragile one may shift the numbers.
static int64_t matched_jets(int setting) {
  const char *name = settings[setting][0];
  sql_run("out.db",
          "DROP TABLE IF EXISTS ours; DROP TABLE IF EXISTS theirs;"
          "CREATE TABLE ours AS SELECT * FROM jets JOIN (SELECT node, event, jet,"
          "  group_concat(input || ':' || row) AS members FROM (SELECT * FROM jet_constituents"
          "  WHERE node = '%s' ORDER BY event, jet, input, row) GROUP BY event, jet)"
          "  USING (node, event, jet);"
          "CREATE TABLE theirs AS SELECT *, max(fragile) OVER (PARTITION BY event) AS shifted"
          "  FROM their_jets JOIN (SELECT event, jet, group_concat(input || ':' || row) AS members"
          "  FROM (SELECT event, %s AS jet, input, row FROM their_constituents ORDER BY 1, 2, 3, 4)"
          "  GROUP BY event, jet) USING (event, jet) WHERE setting = %d",
          name, name, setting);
  const int64_t matched = sql_int(
      "out.db",
      "SELECT count(*) FROM theirs AS a JOIN ours AS b USING (event, members, n_constituents)"
      " WHERE NOT fragile AND (shifted OR a.jet = b.jet) AND abs(a.pt - b.pt) <= 1e-6 * a.pt"
      " AND abs(a.energy - b.energy) <= 1e-6 * a.energy AND abs(a.mass - b.mass) <= 1e-6 * a.energy"
      " AND max(abs(a.eta - b.eta), abs(a.rapidity - b.rapidity), abs(a.phi - b.phi)) <= 2e-6");
  assert_int_equal(matched,
                   sql_int("out.db",
                           "SELECT count(*) FROM their_jets WHERE setting = %d AND NOT fragile",
                           setting));
  assert_int_equal(sql_int("out.db",
                           "SELECT count(*) FROM jets WHERE node = '%s' AND event NOT IN"
                           " (SELECT event FROM theirs WHERE shifted)",
                           name),
                   sql_int("out.db", "SELECT count(*) FROM theirs WHERE NOT shifted"));
  return matched;
}

#define GRID \
  "printf('max_rapidity: %%g, rho_cell_size: %%g, softkiller_cell_size: %%g', max_rapidity," \
  " cell_size, cell_size)"

static int64_t check_case(Case sample) {
  shell("rm -f a.db out.db");
  import_expected(sample, "a.db");
  const RfNames grids =
      rf_split_text(test_pool,
                    sql_text("a.db", "SELECT group_concat(grid, '|') FROM (SELECT DISTINCT " GRID
                                     " AS grid FROM their_pileup)"),
                    "|");
  assert_int_equal(grids.count, 4);
  run_case(sample, grids);
  import_expected(sample, "out.db");
  const int64_t n_events = sql_int("out.db", "SELECT events FROM runs");
  assert_int_equal(n_events,
                   sql_int("out.db", "SELECT count(DISTINCT event) FROM their_constituents"));

  for (int i = 0; i < grids.count; i++)
    assert_int_equal(
        sql_int("out.db",
                "SELECT count(*) FROM their_pileup AS a JOIN pileup AS b USING (event, n_kept)"
                " WHERE node = 'grid%d' AND " GRID " = '%s' AND abs(a.rho - b.rho) <= 1e-6 * a.rho"
                " AND abs(a.sigma - b.sigma) <= 1e-6 * a.sigma"
                " AND abs(a.threshold - b.threshold) <= 1e-6 * a.threshold",
                i, grids.items[i]),
        n_events);
  // The sum of pt is no more than that of |pt|, to which the tolerance is relative.
  assert_int_equal(
      sql_int("out.db",
              "SELECT count(*) FROM their_sums AS a JOIN missing_et AS b"
              " ON a.event = b.event AND n = n_rows"
              " WHERE max(abs(a.met_x - b.met_x), abs(a.met_y - b.met_y), abs(a.met - b.met),"
              " abs(a.sum_et - b.sum_et), a.met * abs(a.met_phi - b.met_phi))"
              " <= 1e-6 * max(abs(a.sum_et), a.met)"),
      n_events);
  int64_t matched = 0;
  for (int setting = 0; setting < COUNT_OF(settings); setting++) matched += matched_jets(setting);
  return matched;
}

TEST_CASE(jets_pileup_and_sums_are_those_of_the_reference) {
  need_reference_data();
  static const Case cases[] = {{"corners", "corners", "mass: mass"},
                               {"atlas", "calo_clusters", "to_gev: 0.001"},
                               {"hcal", "pf_clusters", "mass: 0"},
                               {"tracks", "tracks", "mass: 0.13957"},
                               {"mixed", "tracks, pf_multi_depth", "mass: [0.13957, 0]"},
                               {"large", "particles", "mass: mass"}};
  int64_t matched = 0;
  for (int i = 0; i < COUNT_OF(cases); i++) matched += check_case(cases[i]);
  assert_int_equal(matched, 16774);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(jets_pileup_and_sums_are_those_of_the_reference)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
