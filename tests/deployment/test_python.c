// The scripts in examples/python, where their packages are installed.
#include "tests/support/support.h"

static const char *python(const char *script_and_arguments) {
  const Outcome outcome = shell("python3 \"$RECOFLOW_SOURCE\"/%s", script_and_arguments);
  if (outcome.status != 0) fail_msg("%s: %s", script_and_arguments, outcome.err);
  return outcome.out;
}

static void need_packages(const char *packages) {
  if (shell("python3 -c 'import %s'", packages).status != 0) skip();
}

TEST_CASE(root_and_parquet_give_the_result_of_the_original) {
  need_packages("awkward, pandas, pyarrow, uproot");
  recoflow("export cms-pixel --simulate 3 --format npz -o original");
  python("tests/deployment/write_sources.py original/hits.npz");
  python("examples/python/root_to_input.py hits.root:Events from_root hits --prefix hit_");
  python("examples/python/parquet_to_input.py hits.parquet from_parquet/hits.npz");

  const char *expected = output_hash("cms-pixel -g original/geometry -i original");
  assert_string_equal(output_hash("cms-pixel -g original/geometry -i from_parquet"), expected);
  assert_string_equal(output_hash("cms-pixel -g original/geometry -i from_root --events 3"),
                      expected);
  recoflow("run cms-pixel -g original/geometry -i from_root -o root.db");
  assert_string_equal(sql_text("root.db", "SELECT status FROM events WHERE event = 1000"), "done");
}

TEST_CASE(pandas_reads_the_last_run) {
  need_packages("pandas");
  recoflow("run cms-pixel --simulate 1 -o 'my runs?.db'");
  recoflow("run cms-pixel --simulate 2 -o 'my runs?.db'");
  const int64_t tracks = sql_int("my runs?.db", "SELECT count(*) FROM tracks WHERE run = 2");
  assert_true(tracks > 0);
  assert_contains(python("examples/python/results_to_pandas.py 'my runs?.db'"),
                  rf_text(test_pool, "%lld tracks in 2 events", (long long)tracks));
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(root_and_parquet_give_the_result_of_the_original),
                                     TEST(pandas_reads_the_last_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
