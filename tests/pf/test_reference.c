// The chain against a float64 evaluation of its definition, on simulated and real CMS events.
#include "tests/pf/grid.h"

#include "engine/base/system.h"

static void assert_counts_equal(void) {
  static const char *const counts[][3] = {
      {"hits", "rechits", "hits"},
      {"rechits", "rechits", "rows"},
      {"topo_clusters", "pf_topo", "rows"},
      {"seeded_topo_clusters", "pf_topo", "seeded_topo_clusters"},
      {"largest_topo_cluster", "pf_topo", "largest_topo_cluster"},
      {"slots", "pf_topo", "slots"},
      {"clusters", "pf_clusters", "rows"},
  };
  const int64_t n_events = sql_int(DB, "SELECT count(*) FROM expected_counts");
  assert_true(n_events > 0);
  for (int i = 0; i < COUNT_OF(counts); i++)
    assert_int_equal(sql_int(DB,
                             "SELECT sum(value = %s) FROM expected_counts JOIN counts USING(event) "
                             "WHERE node = '%s' AND name = '%s'",
                             counts[i][0], counts[i][1], counts[i][2]),
                     n_events);
}

// At least this share of the rows of `both` must meet the condition.
static void assert_share(double least, const char *condition) {
  const double share = sql_real(DB, "SELECT avg(coalesce(%s, 0)) FROM both", condition);
  if (!(share >= least)) fail_msg("%s holds in %g of the rows, below %g", condition, share, least);
}

// Pairs each expected row with ours, if there is one, and checks energies, positions and times.
static void compare_kinematics(const char *expected, const char *ours, const char *key,
                               const char *more_columns) {
  sql_run(
      DB,
      "DROP TABLE IF EXISTS both; CREATE TABLE both AS SELECT %s, "
      "abs(o.energy / e.energy - 1) AS energy, abs(o.time - e.time) AS time, "
      "(o.x - e.x) * (o.x - e.x) + (o.y - e.y) * (o.y - e.y) + (o.z - e.z) * (o.z - e.z) "
      "AS distance2 FROM %s e LEFT JOIN %s o ON o.run = 1 AND o.node = "
      "(SELECT node FROM outputs WHERE table_name = '%s') AND o.event = e.event AND o.%s = e.%s",
      more_columns, expected, ours, ours, key, key);
  assert_share(0.99, "energy <= 1e-4");
  assert_share(0.999, "energy <= 1e-2");
  assert_share(0.99, "distance2 <= 0.001 * 0.001");
  assert_share(0.999, "distance2 <= 0.1 * 0.1");
  assert_share(0.99, "time <= 0.01");
}

static void compare_clusters(bool with_multi_depth) {
  compare_kinematics("expected_clusters", "pf_clusters", "cluster",
                     rf_text(test_pool,
                             "o.seed_cell = e.seed_cell AND o.depth = e.depth AND o.topo = e.topo "
                             "AS same_seed, %s AS same_tree",
                             with_multi_depth ? "o.multi_depth = e.multi_depth" : "1"));
  assert_share(1, "same_seed");
  assert_share(0.995, "same_tree");
  assert_near(sql_real(DB, "SELECT max(abs(total / energy_sum - 1)) FROM expected_counts JOIN "
                           "(SELECT event, sum(energy) AS total FROM pf_clusters GROUP BY event) "
                           "USING(event)"),
              0, 1e-3);
}

// A fraction that one side lacks counts as 0.
static void compare_fractions(void) {
  sql_run(DB, "DROP TABLE both; CREATE TABLE both AS SELECT abs(sum(fraction)) AS apart FROM ("
              "SELECT event, cluster, cell, fraction FROM pf_fractions "
              "WHERE event <= (SELECT max(event) FROM expected_fractions) UNION ALL "
              "SELECT event, cluster, cell, -fraction FROM expected_fractions) "
              "GROUP BY event, cluster, cell");
  assert_share(0.99, "apart <= 1e-4");
  assert_share(0.999, "apart <= 1e-2");
  assert_true(sql_real(DB, "SELECT max(total) FROM (SELECT sum(fraction) AS total "
                           "FROM pf_fractions GROUP BY event, cell)") <= 1 + 1e-6);
}

static void compare_multi_depth(void) {
  compare_kinematics("expected_multi_depth", "pf_multi_depth", "multi_depth",
                     "o.seed_cell = e.seed_cell AS same_seed, abs(o.depth - e.depth) AS depth");
  assert_share(0.995, "same_seed AND depth <= 1e-4");
}

static bool import_expected(const char *folder, const char *name, const char *ending) {
  const char *path = rf_text(test_pool, "%s/%s.%s", folder, name, ending);
  if (is_file(path)) import_table(DB, rf_text(test_pool, "expected_%s", name), path);
  return is_file(path);
}

// Returns how many of the optional tables, fractions and multi_depth, were compared.
static int compare(const char *pipeline, const char *geometry, const char *events,
                   const char *expected) {
  const char *data = rf_text(test_pool, "%s/cms-hcal", need_reference_data());
  const char *folder = rf_text(test_pool, "%s/%s/%s", data, events, expected);
  recoflow("run %s -g '%s/%s' -i '%s/%s' -o " DB, pipeline, data, geometry, data, events);
  assert_true(import_expected(folder, "counts", "csv"));
  assert_true(import_expected(folder, "clusters", "npz"));
  assert_counts_equal();
  compare_clusters(!rf_same_text(pipeline, "cms-pf-ecal"));
  const bool has_fractions = import_expected(folder, "fractions", "npz");
  const bool has_multi_depth = import_expected(folder, "multi_depth", "npz");
  if (has_fractions) compare_fractions();
  if (has_multi_depth) compare_multi_depth();
  return has_fractions + has_multi_depth;
}

TEST_CASE(ttbar) { assert_int_equal(compare("cms-pf-hcal", ".", "ttbar", "expected"), 2); }

TEST_CASE(ttbar_in_the_trigger) {
  compare("cms-pf-hcal-trigger", ".", "ttbar", "expected-trigger");
  assert_int_equal(sql_int(DB, "SELECT max(iterations) FROM pf_clusters"), 5);
}

TEST_CASE(dense) { assert_int_equal(compare("cms-pf-hcal", ".", "dense", "expected"), 2); }

TEST_CASE(real_hcal) {
  assert_int_equal(compare("cms-pf-hcal-run1", "real/hcal", "real/hcal", "expected"), 2);
}

TEST_CASE(real_ecal) {
  assert_int_equal(compare("cms-pf-ecal", "real/ecal", "real/ecal", "expected"), 1);
}

// `verify` compares every row, so also those at the edges of the detector.
TEST_CASE(the_gpu_gives_the_same_bits) {
  need_reference_data();
  need_gpu();
  recoflow("verify cms-pf-hcal -g \"$DATA\"/cms-hcal -i \"$DATA\"/cms-hcal/ttbar");
  recoflow("verify cms-pf-hcal -g \"$DATA\"/cms-hcal -i \"$DATA\"/cms-hcal/dense");
  recoflow("verify cms-pf-hcal-run1 -g $DATA/cms-hcal/real/hcal -i $DATA/cms-hcal/real/hcal");
  recoflow("verify cms-pf-ecal -g \"$DATA\"/cms-hcal/real/ecal -i \"$DATA\"/cms-hcal/real/ecal");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(ttbar),     TEST(ttbar_in_the_trigger),        TEST(dense), TEST(real_hcal),
      TEST(real_ecal), TEST(the_gpu_gives_the_same_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
