// What a run leaves in the database, as stock SQLite sees it.
#include "tests/store/sample.h"
#include "tests/support/support.h"

TEST_CASE(outputs_are_plain_rows_with_nulls_and_units) {
  store_sample("a.db", (Sample){.n_events = 4, .rows_per_event = 50});
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM blobs"), 150);
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM events"), 4);
  assert_string_equal(sql_text("a.db", "SELECT json_array(energy, mass, parent, charge, code)"
                                       " FROM blobs WHERE event = 103 AND blob = 0"),
                      "[0.25,null,null,-1,4000000000]");
  assert_int_equal(sql_int("a.db", "SELECT sum(weight) FROM blob_parts"), 150);
  assert_string_equal(sql_text("a.db", "SELECT unit FROM output_columns WHERE name = 'mass'"),
                      "GeV");
  assert_string_equal(sql_text("a.db", "SELECT group_concat(typeof(value)) FROM cuts"),
                      "integer,text");
  assert_int_equal(sql_int("a.db", "PRAGMA user_version"), 1);
  assert_int_equal(sql_int("a.db", "PRAGMA page_size"), 65536);
  assert_int_equal(sql_int("a.db", "SELECT length(hash) FROM inputs"), 32);
}

TEST_CASE(tables_widen_as_runs_need) {
  store_sample("deep/folder/a.db", (Sample){.n_events = 2, .narrow = true});
  store_sample("deep/folder/a.db", (Sample){.n_events = 2});
  assert_string_equal(sql_text("deep/folder/a.db",
                               "SELECT group_concat(n) FROM"
                               " (SELECT count(mass) n FROM blobs GROUP BY run)"),
                      "0,8");
}

static void assert_metric(const char *table, const char *name, double value, double error) {
  static const char sql[] = "SELECT %s FROM %s WHERE name = '%s'";
  assert_near(sql_real("a.db", sql, "value", table, name), value, 1e-12);
  assert_near(sql_real("a.db", sql, "error", table, name), error, 1e-12);
}

// Three events keep the energies 2.25, 3.25 and 4.25 of five.
TEST_CASE(cutflow_and_metrics_sum_over_commits) {
  store_sample("a.db", (Sample){.n_events = 5, .failing_event = 104, .min_energy = 2});
  assert_string_equal(
      sql_text("a.db", "SELECT group_concat(cut || ' ' || tested || ' ' || passed) FROM cutflow"),
      "exists 15 15,min_energy 15 9");
  const double width = sqrt(2.0 / 3);
  assert_metric("metrics", "kept", 0.6, sqrt(0.6 * 0.4 / 15));
  assert_metric("metrics", "mean_energy", 3.25, width / 3);
  assert_metric("metric_bins", "spread", width, width / sqrt(18));
  assert_string_equal(sql_text("a.db", "SELECT events || ' ' || failed_events FROM runs"), "5 1");
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM counts WHERE event = 104"), 0);
}

TEST_CASE(output_hash_ignores_order_and_storage) {
  const char *hash = store_sample("a.db", (Sample){.n_events = 5});
  assert_string_equal(
      hash, store_sample("a.db", (Sample){STORAGE_NONE, .n_events = 5, .backwards = true}));
  assert_string_not_equal(hash, store_sample("a.db", (Sample){.n_events = 5, .min_energy = 1}));
  assert_string_not_equal(hash,
                          store_sample("a.db", (Sample){.n_events = 6, .failing_event = 105}));
}

TEST_CASE(grouped_runs_are_all_there_in_the_end) {
  const RunRecord run = {.pipeline = "short", .config = ""};
  RunWriter *store = run_writer_open(test_pool, "a.db", NULL);
  run_writer_group(store);
  for (int number = 1; number <= 20; number++) {
    assert_int_equal(run_writer_begin(store, &run), number);
    run_writer_add_batch(store,
                         &(BatchRecord){.n_events = 1, .events = &(EventRecord){.number = 7}});
    run_writer_end(store, (RunEnd){.status = "done"});
  }
  run_writer_commit(store);
  assert_int_equal(sql_int("a.db", "SELECT sum(events) FROM runs WHERE status = 'done'"), 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(outputs_are_plain_rows_with_nulls_and_units), TEST(tables_widen_as_runs_need),
      TEST(cutflow_and_metrics_sum_over_commits), TEST(output_hash_ignores_order_and_storage),
      TEST(grouped_runs_are_all_there_in_the_end)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
