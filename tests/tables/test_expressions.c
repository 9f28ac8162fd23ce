// define, select and a filter's `where`.
#include <string.h>

#include "tests/support/support.h"

static void write_particles(void) {
  write_file("in/particles.csv", "event,pt,eta\n0,30,1\n0,5,3\n0,nan,0\n0,25,-2\n1,0.5,0\n2,9,4\n");
  write_file("mine.yaml",
             "shared: {constants: {hard: 20}}\n"
             "nodes:\n"
             "  particles: {module: table, params: {name: particles}}\n"
             "  with_p:\n"
             "    module: define\n"
             "    inputs: {rows: particles}\n"
             "    params: {columns: {p: pt * cosh(eta), twice: 2 * p}}\n"
             "  central:\n"
             "    module: select\n"
             "    inputs: {rows: with_p}\n"
             "    params: {where: abs(eta) < 2.5 and p > 1}\n"
             "  one: {module: filter, inputs: {rows: central}, params: {where: pt > hard}}\n"
             "store: [central]\n");
}

TEST_CASE(selected_rows_keep_their_keys_and_each_cut_is_counted) {
  write_particles();
  recoflow("run mine.yaml -i in -o out.db");
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(particle) FROM particles WHERE node = 'central'"),
      "0,3");
  assert_near(sql_real("out.db", "SELECT twice FROM particles WHERE pt = 25"), 188.10978455418157,
              1e-12);
  assert_string_equal(sql_text("out.db", "SELECT group_concat(cut || ': ' || tested || ' ' ||"
                                         " passed, '; ') FROM cutflow"),
                      "abs(eta) < 2.5: 6 4; p > 1: 4 2; pt > hard: 2 2");
  assert_string_equal(sql_text("out.db", "SELECT group_concat(n_rows) FROM decisions"), "2,0,0");
  assert_contains(recoflow("rerun out.db"), "the same");
}

TEST_CASE(nan_fails_a_cut_however_it_is_written) {
  static const struct {
    const char *where;
    int passing; // of the row whose pt is NaN
  } cases[] = {{"pt > 1", 0},          {"not pt > 1", 0},
               {"pt != 1", 0},         {"pt", 0},
               {"not pt", 0},          {"not (pt > 1 and eta == 0)", 0},
               {"min(pt, 1) == 1", 0}, {"pt > 1 or eta == 0", 1},
               {"isnan(pt)", 1},       {"not (pt > 1 and eta == 1)", 1}};
  write_particles();
  for (int i = 0; i < COUNT_OF(cases); i++) {
    recoflow("run mine.yaml -i in -o out.db --set 'central.where=%s'"
             " --set 'with_p.columns.flag=%s'",
             cases[i].where, cases[i].where);
    if (sql_int("out.db", "SELECT total(flag) FROM particles WHERE run = %d AND particle = 2",
                i + 1) != cases[i].passing ||
        sql_int("out.db", "SELECT count(*) FROM particles WHERE run = %d AND particle = 2",
                i + 1) != cases[i].passing)
      fail_msg("%s", cases[i].where);
  }
}

TEST_CASE(constants_are_reached_by_set_and_scan) {
  write_particles();
  recoflow("scan mine.yaml -i in -o out.db --vary shared.constants.hard=20:32:3");
  recoflow("run mine.yaml -i in -o out.db --set one.constants.hard=26");
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(n_rows) FROM decisions WHERE event = 0"), "2,1,0,1");
  assert_contains(
      shell("$RECOFLOW run mine.yaml -i in -o out.db --set shared.constants.hrad=1").err,
      "nothing uses constants.hrad");
  assert_null(strstr(shell("$RECOFLOW run mine.yaml -i in -o out.db").err, "nothing uses"));
}

TEST_CASE(mistakes_are_refused_with_their_place) {
  write_particles();
  static const char *const cases[][2] = {
      {"abs(etaa) < 2", "central.where: at character 5 of|did you mean 'eta'"},
      {"sqr(pt) < 2", "character 1|no function 'sqr'|did you mean 'sqrt'"},
      {"pt > 1 && eta < 2", "character 8|write `and`"},
      {"pt = 1", "write == to compare"},
      {"pt => 1", "write >=, not '=>'"},
      {"pt \u2264 1", "write <=, not"},
      {"\"|eta| < 1\"", "abs(X)"},
      {"! pt > 1", "leading '!'|write `not`"},
      {"pt^2 > 1", "write ** for a power"},
      {"pt > 20GeV", "character 6|without a unit"},
      {"pt >", "at the end of 'pt >'|expected a number"},
      {"atan2(pt) > 1", "atan2 takes 2 arguments, not 1"},
      {"(pt > 1", "expected ')'"},
      {"pt eta", "expected an operator, found 'eta'"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_refused(cases[i][1], "run mine.yaml -i in --set 'central.where=%s'", cases[i][0]);
  assert_refused("with_p.columns.p|expected a number",
                 "check mine.yaml --set 'with_p.columns.p=1+'");
  assert_refused("mine.yaml:7: with_p.columns.twice|no column or constant 'p'",
                 "run mine.yaml -i in --set with_p.columns.p=null");
  assert_refused("'eta' is both a constant and a column",
                 "run mine.yaml -i in --set central.constants.eta=1");
  assert_refused("cannot add the column 'pt'", "run mine.yaml -i in --set with_p.columns.pt=1");
  write_file("comma.yaml", "extends: mine.yaml\n"
                           "nodes: {with_p: {params: {columns: {a: atan2(pt, eta)}}}}\n");
  assert_refused("comma.yaml:2|quotes", "check comma.yaml");
  assert_contains(shell("$RECOFLOW run mine.yaml -i in --set 'central.where=abs(eta < 2)'").err,
                  "central: where takes abs() of a condition");
}

static const char chain[] =
    "extends: cms-pixel\n"
    "nodes:\n"
    "  hits: {simulation: {pileup: 3}}\n"
    "  good: {module: select, inputs: {rows: vertices.tracks},"
    " params: {where: vertex >= 0 and 1 < pt < 5}}\n"
    "  better: {module: select, inputs: {rows: good}, params: {where: track % 2 == 1}}\n"
    "  far: {module: select, inputs: {rows: vertices}, params: {where: vertex > 0}}\n"
    "  two: {module: filter, inputs: {rows: better},"
    " params: {min_rows: 6, where: charge < 0, ranges: {eta: {min: 0}}}}\n"
    "  gated: {module: select, inputs: {rows: good}, when: two, params: {where: eta < 0}}\n"
    "store: [tracks, vertices, better, far, gated]\n";

static void assert_same_rows(const char *table, const char *key, const char *node,
                             const char *cut) {
  static const char rows[] =
      "SELECT group_concat(event || ' ' || %s) FROM %s WHERE node = '%s' AND %s";
  const char *selected = sql_text("out.db", rows, key, table, node, "1");
  assert_non_null(selected);
  assert_string_equal(selected, sql_text("out.db", rows, key, table, "vertices", cut));
}

TEST_CASE(cuts_on_a_chain_are_those_of_sql) {
  write_file("mine.yaml", chain);
  recoflow("run mine.yaml --simulate 6 --batch 4 -o out.db");
  assert_same_rows("tracks", "track || ' ' || pt || charge", "better",
                   "vertex >= 0 AND pt > 1 AND pt < 5 AND track % 2");
  assert_same_rows("vertices", "vertex || ' ' || z", "far", "vertex > 0");
  assert_same_rows("tracks", "track", "gated",
                   "vertex >= 0 AND pt > 1 AND pt < 5 AND eta < 0"
                   " AND event IN (SELECT event FROM decisions WHERE accepted)");
  assert_in_range(sql_int("out.db", "SELECT sum(accepted) FROM decisions"), 1, 5);
  assert_int_equal(
      sql_int("out.db", "SELECT passed FROM cutflow WHERE node = 'two' AND step = 1"),
      sql_int("out.db",
              "SELECT count(*) FROM tracks WHERE node = 'better' AND eta >= 0 AND charge < 0"));
  const char *hash = sql_text("out.db", "SELECT output_hash FROM runs");
  assert_string_equal(output_hash("mine.yaml --simulate 6 --batch 1 --debug poison,reverse"), hash);
  assert_string_equal(output_hash("mine.yaml --simulate 6 --batch 6 --debug plain,separate"), hash);
}

TEST_CASE(a_node_that_needs_all_rows_cannot_follow_a_selection) {
  write_file("mine.yaml", chain);
  assert_refused("again|cannot follow good",
                 "check mine.yaml --set 'again={module: validation, inputs: {tracks: good}}'");
}

TEST_CASE(cells_are_known_by_their_identifiers) {
  recoflow("export cms-pf-hcal --simulate 1 --format csv -o made");
  assert_int_equal(
      shell(
          "for f in made/rechits made/geometry/cells made/geometry/neighbours; do"
          " awk -F, -v OFS=, 'NR == 1 {for (i = 1; i <= NF; i++) id[i] = $i ~ /^(cell|neighbour)$/}"
          " NR > 1 {for (i = 1; i <= NF; i++) if (id[i] && $i >= 0) $i = 3 * $i + 7} 1'"
          " $f.csv > new && mv new $f.csv || exit; done; rm -f made/showers.csv made/truth.csv")
          .status,
      0);
  write_file("mine.yaml", "extends: cms-pf-hcal\n"
                          "nodes:\n"
                          "  odd: {module: select, inputs: {rows: pf_clusters},"
                          " params: {where: seed_cell % 2 == 1}}\n"
                          "store: [pf_clusters, odd]\n");
  recoflow("run mine.yaml -i made -g made/geometry -o out.db");
  static const char cells[] = "SELECT group_concat(seed_cell) FROM pf_clusters WHERE %s";
  assert_non_null(sql_text("out.db", cells, "node = 'odd' AND seed_cell % 3 = 1"));
  assert_string_equal(sql_text("out.db", cells, "node = 'odd'"),
                      sql_text("out.db", cells, "node <> 'odd' AND seed_cell % 2"));
}

TEST_CASE(a_tag_before_a_number_or_a_name_is_still_ignored) {
  write_file("tagged.yaml", "extends: all-chains\n"
                            "nodes:\n"
                            "  doublets: {params: {z0_cut: !cm 8}}\n"
                            "  cells:\n"
                            "    params: {noise_table: !name mine, noise_column: ! sigma}\n"
                            "    simulation: {cell_layers: {EME2: {continues: ! EMB2}}}\n");
  write_file("plain.yaml", shell("sed 's/![a-z]* //g' tagged.yaml").out);
  assert_string_equal(recoflow("check tagged.yaml"), recoflow("check plain.yaml"));
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(a_tag_before_a_number_or_a_name_is_still_ignored),
                                     TEST(selected_rows_keep_their_keys_and_each_cut_is_counted),
                                     TEST(nan_fails_a_cut_however_it_is_written),
                                     TEST(constants_are_reached_by_set_and_scan),
                                     TEST(mistakes_are_refused_with_their_place),
                                     TEST(cuts_on_a_chain_are_those_of_sql),
                                     TEST(a_node_that_needs_all_rows_cannot_follow_a_selection),
                                     TEST(cells_are_known_by_their_identifiers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
