// Metrics and histograms of expressions.
#include <math.h>

#include "tests/tables/examples.h"

static const char watch[] = "nodes:\n"
                            "  rows: {module: table, params: {name: numbers}}\n"
                            "  watch:\n"
                            "    module: observables\n"
                            "    inputs: {rows: rows}\n"
                            "    params:\n"
                            "      where: y < 9\n"
                            "      sums: {total: x, nothing: 0}\n"
                            "      means: {mean: x, none: nan}\n"
                            "      widths: {spread: y}\n"
                            "      fractions: {positive: x > 0}\n"
                            "      histograms:\n"
                            "        even: {value: y, bins: 2, low: 1, high: 3}\n"
                            "        share: {value: y, edges: [0, 2, 10], fraction: x > 0}\n";

// In float64, any order of adding these would lose the small ones.
static void write_numbers(void) {
  write_file("watch.yaml", watch);
  write_file("numbers.csv", "event,x,y\n0,1e100,0\n0,0.25,1\n1,3,2\n1,nan,2\n2,-1e100,3\n3,7,9\n"
                            "4,5e-324,1\n5,-0.5,5\n");
}

static double metric(const char *name) {
  return sql_real("out.db", "SELECT value FROM metrics WHERE name = '%s'", name);
}

TEST_CASE(sums_are_exact_and_what_is_left_out_is_counted) {
  write_numbers();
  assert_contains(recoflow("run watch.yaml -i numbers.csv -o out.db"), "Observed");
  assert_near(metric("total"), 2.75, 0);
  assert_near(metric("mean"), 2.75 / 6, 0);
  assert_near(metric("nothing"), 0, 0);
  assert_true(isnan(metric("none")));
  assert_near(metric("spread"), sqrt(16.0 / 7), 1e-15);
  assert_near(metric("positive"), 4.0 / 7, 0);
  assert_int_equal(sql_int("out.db", "SELECT sum(value) FROM counts WHERE name = 'left_out'"),
                   2 + 7);
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(value) FROM metric_bins WHERE name = 'even'"),
      "1.0,2.0,2.0,2.0");
  assert_contains(recoflow("query out.db histograms --format csv"), "watch,share,y,2,10,4,0.25,");
}

TEST_CASE(a_width_keeps_its_digits_far_from_zero) {
  write_numbers();
  recoflow("run watch.yaml -i numbers.csv -o out.db --set 'watch.widths={late: y + "
           "1700000000000.125, fixed: 0.1}'");
  assert_near(metric("late"), sqrt(16.0 / 7), 1e-12);
  assert_near(metric("fixed"), 0, 1e-18);
}

static const char *figures(const char *database) {
  return sql_text(database,
                  "SELECT group_concat(name || quote(value) || quote(error) || denominator) FROM"
                  " (SELECT name, value, error, denominator, position FROM metrics UNION ALL"
                  " SELECT name, value, error, denominator, position FROM metric_bins ORDER BY 5)");
}

TEST_CASE(batches_and_shards_change_nothing) {
  write_numbers();
  recoflow("run watch.yaml -i numbers.csv --batch 6 -o out.db");
  recoflow("run watch.yaml -i numbers.csv --batch 1 --debug poison,reverse,separate -o single.db");
  assert_string_equal(figures("single.db"), figures("out.db"));
  for (int shard = 0; shard < 3; shard++)
    recoflow("run watch.yaml -i numbers.csv --shard %d/3 -o shard%d.db", shard, shard);
  recoflow("merge shard2.db shard0.db shard1.db -o merged.db");
  assert_string_equal(figures("merged.db"), figures("out.db"));
}

// Every event has a Z, and the soft muons are background.
TEST_CASE(tune_keeps_most_signal_under_a_limit_on_a_rate) {
  write_examples();
  write_muons(200);
  write_file(
      "mine.yaml",
      "extends: z.yaml\n"
      "nodes:\n"
      "  z: {module: filter, inputs: {rows: dimuons}, params: {where: 91 < mass < 92}}\n"
      "  three: {module: filter, inputs: {rows: good}, params: {min_rows: 3}}\n"
      "  signal: {module: observables, inputs: {rows: z}, params: {fractions: {kept: accepted}}}\n"
      "  load: {module: observables, inputs: {rows: three},"
      " params: {means: {rate: 1e5 * accepted}}}\n");
  recoflow("tune mine.yaml -i muons.csv -o tune.db --points 30 --vary good.constants.cut=1:60"
           " --maximize kept --require 'load.rate<=5000'");
  recoflow("run tuned.yaml -i muons.csv --select 0-99 -o out.db");
  assert_near(metric("kept"), 1, 0);
  assert_true(metric("rate") <= 5000);
  assert_true(sql_real("tune.db", "SELECT value FROM metrics WHERE run = 1 AND name = 'rate'") >
              5000);
}

TEST_CASE(mistakes_are_refused) {
  write_numbers();
  assert_refused("watch.histograms.even|greater `high`",
                 "check watch.yaml --set watch.histograms.even.low=3");
  assert_refused("edges must rise", "check watch.yaml --set 'watch.histograms.share.edges=[1, 1]'");
  assert_refused("not both", "check watch.yaml --set watch.histograms.share.high=1");
  assert_refused("bins|from 1 to 1000", "check watch.yaml --set watch.histograms.even.bins=1001");
  assert_refused("another observable of that name", "check watch.yaml --set watch.means.total=1");
  assert_refused("watch.means.mean|no column or constant 'z'",
                 "run watch.yaml -i numbers.csv --set watch.means.mean=z");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(sums_are_exact_and_what_is_left_out_is_counted),
      TEST(a_width_keeps_its_digits_far_from_zero), TEST(batches_and_shards_change_nothing),
      TEST(tune_keeps_most_signal_under_a_limit_on_a_rate), TEST(mistakes_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
