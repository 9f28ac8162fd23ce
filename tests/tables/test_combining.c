// The manual's examples of pairs, cones and matches. tests/python compares them with brute force.
#include "tests/tables/examples.h"

#define FEW "--simulate 3 --set hits.simulation.pileup=4"

static void assert_one_answer(const char *arguments) {
  const char *hash = sql_text("out.db", "SELECT output_hash FROM runs");
  assert_string_equal(output_hash("%s --batch 1 --debug poison,reverse,separate", arguments), hash);
  assert_string_equal(output_hash("%s --batch 7 --debug plain,separate", arguments), hash);
}

TEST_CASE(opposite_muons_make_a_z_peak) {
  write_examples();
  write_muons(100);
  recoflow("run z.yaml -i muons.csv -o out.db");
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM pairs WHERE first = 0 AND second = 1"
                                     " AND abs(mass - 91.5) < 0.001"),
                   100);
  assert_int_equal(sql_int("out.db", "SELECT count(*) FROM pairs"),
                   sql_int("out.db", "SELECT count(*) FROM muons AS a JOIN muons AS b USING (event)"
                                     " WHERE a.row < b.row AND a.charge <> b.charge"));
  assert_int_equal(sql_int("out.db", "SELECT low FROM metric_bins ORDER BY value DESC"), 91);
  assert_one_answer("z.yaml -i muons.csv");
}

// In SQL, for tables a and b.
static const char *squared_distance(const char *eta, const char *phi) {
  const char *across =
      rf_text(test_pool, "min(abs(a.phi - b.%s), 6.283185307179586 - abs(a.phi - b.%s))", phi, phi);
  return rf_text(test_pool, "(a.eta - b.%s) * (a.eta - b.%s) + %s * %s", eta, eta, across, across);
}

TEST_CASE(a_track_is_isolated_as_sql_finds) {
  write_examples();
  recoflow("run isolated.yaml " FEW " -o out.db");
  assert_true(sql_int("out.db", "SELECT count(*) FROM tracks WHERE node = 'isolated'") > 0);
  assert_true(sql_int("out.db", "SELECT max(n_around) FROM tracks") > 2);
  assert_near(sql_real("out.db",
                       "SELECT max(abs(pt_around - (SELECT total(pt) FROM tracks AS b WHERE run = 1"
                       " AND node = 'around' AND event = a.event AND track <> a.track AND"
                       " quality >= 5 AND abs(zip - a.zip) < 0.2 AND %s < 0.09))) FROM tracks AS a",
                       squared_distance("eta", "phi")),
              0, 1e-10);
  assert_one_answer("isolated.yaml " FEW);
}

TEST_CASE(a_cluster_gets_the_track_that_ends_nearest) {
  write_examples();
  recoflow("run matched.yaml " FEW " -o out.db");
  const int64_t n_matched = sql_int("out.db", "SELECT count(*) FROM pf_clusters");
  assert_true(n_matched > 0);
  const char *distance = squared_distance("surface_eta", "surface_phi");
  assert_int_equal(
      sql_int("out.db",
              "SELECT count(*) FROM (SELECT a.track AS found, b.track AS nearest, min(%s) AS least"
              " FROM pf_clusters AS a JOIN tracks AS b USING (event) GROUP BY event, cluster)"
              " WHERE found = nearest AND least < 0.01",
              distance),
      n_matched);
  assert_one_answer("matched.yaml " FEW);
}

TEST_CASE(too_many_pairs_fail_that_event_alone) {
  write_examples();
  write_muons(8); // with 1, 3, 6 and 10 pairs, twice
  const char *run = "$RECOFLOW run z.yaml -i muons.csv -o out.db --batch 8 --set good.where=true";
  assert_int_equal(shell("%s --set work_limit=6", run).status, 3);
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(event) FROM events WHERE status = 'failed'"), "3,7");
  assert_contains(sql_text("out.db", "SELECT message FROM events WHERE event = 3"),
                  "dimuons: 10 pairs exceed the pipeline's work_limit of 6");
  assert_int_equal(sql_int("out.db", "SELECT sum(value) FROM metric_bins"),
                   sql_int("out.db", "SELECT count(*) FROM pairs"));
  assert_int_equal(shell("%s --set work_limit=24 --set 'near={module: cone, inputs: {rows: muons},"
                         " params: {radius: 1, columns: {n: 1}}}'",
                         run)
                       .status,
                   3);
  assert_contains(sql_text("out.db", "SELECT message FROM events WHERE run = 2 AND event = 7"),
                  "near: 25 pairs");
}

TEST_CASE(mistakes_are_refused) {
  write_examples();
  write_muons(1);
  assert_refused("dimuons.where|no column or constant 'frist.pt'|did you mean 'first.pt'",
                 "run z.yaml -i muons.csv --set 'dimuons.where=frist.pt > 1'");
  assert_refused("dimuons.mass|no input `others`",
                 "run z.yaml -i muons.csv --set 'dimuons.mass=[0, 1]'");
  assert_refused("dimuons.columns.x|at the end", "check z.yaml --set 'dimuons.columns.x=1 +'");
  assert_refused("nearest.eta|no column or constant 'surface_eta'",
                 "check matched.yaml --set nearest.eta=surface_eta");
  assert_refused("pf_clusters has no column 'pt'",
                 "check matched.yaml --set at_ecal.inputs.rows=pf_clusters");
}

// With every function, every kind of observable, and events in which one of two tables is empty.
static void write_everything(int n_events) {
  write_examples();
  write_muons(n_events);
  write_file("all.yaml",
             "extends: z.yaml\n"
             "nodes:\n"
             "  peak:\n"
             "    params:\n"
             "      means: {m: mass}\n"
             "      histograms: {t: {value: pt, high: 50, fraction: mass > 80}}\n"
             "  one: {module: filter, inputs: {rows: dimuons}, params: {where: pt > 9}}\n"
             "  all:\n"
             "    module: define\n"
             "    inputs: {rows: muons}\n"
             "    params:\n"
             "      columns:\n"
             "        a: sin(pt ** 20) + cos(pt) + tan(phi) + asin(eta) + acos(eta) + atan(pt) + "
             "pt % eta\n"
             "        b: sinh(pt) * cosh(eta) * tanh(eta) + asinh(pt) + acosh(pt) + atanh(eta)\n"
             "        c: log(pt) + log2(pt) + log10(pt) + exp(eta) + pt ** eta + hypot(pt, eta)\n"
             "        d: atan2(eta, phi) + round(pt) + floor(pt) + min(pt, 9) + delta_phi(phi, 3)\n"
             "  soft: {module: select, inputs: {rows: all}, params: {where: pt < 8}}\n"
             "  near:\n"
             "    module: match\n"
             "    inputs: {rows: all, others: soft}\n"
             "    params: {columns: {partner: other.row}}\n"
             "  around:\n"
             "    module: cone\n"
             "    inputs: {rows: near, others: soft}\n"
             "    params: {radius: 2, columns: {sum: other.pt}}\n"
             "  across:\n"
             "    module: pairs\n"
             "    inputs: {rows: soft, others: muons}\n"
             "    params: {columns: {more: first.a + rapidity}}\n"
             "store: [around, across, dimuons]\n");
}

TEST_CASE(every_step_gives_one_answer) {
  write_everything(40);
  recoflow("run all.yaml -i muons.csv -o out.db");
  assert_in_range(sql_int("out.db", "SELECT count(partner) FROM muons"), 1, 100);
  assert_one_answer("all.yaml -i muons.csv");
}

TEST_CASE(the_gpu_gives_the_same_bits) {
  need_gpu();
  write_everything(3000);
  static const char *const runs[] = {"all.yaml -i muons.csv", "isolated.yaml --simulate 8",
                                     "matched.yaml --simulate 8"};
  for (int i = 0; i < COUNT_OF(runs); i++)
    assert_contains(recoflow("verify %s --debug poison", runs[i]), "the same bits");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(opposite_muons_make_a_z_peak),
                                     TEST(a_track_is_isolated_as_sql_finds),
                                     TEST(a_cluster_gets_the_track_that_ends_nearest),
                                     TEST(too_many_pairs_fail_that_event_alone),
                                     TEST(mistakes_are_refused),
                                     TEST(every_step_gives_one_answer),
                                     TEST(the_gpu_gives_the_same_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
