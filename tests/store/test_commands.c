// `diff`, `merge` and `trace`, on made-up runs whose answers are known.
#include "tests/store/sample.h"
#include "tests/support/support.h"

// The output with each run of blanks made one, so that tests do not depend on column widths.
static const char *differences(const char *arguments) {
  const Outcome outcome =
      shell("\"$RECOFLOW\" diff %s >diff.txt; s=$?; tr -s ' ' <diff.txt; exit $s", arguments);
  assert_int_equal(outcome.status, RF_FAILED);
  return outcome.out;
}

TEST_CASE(diff_accepts_equal_outputs_however_stored) {
  store_sample("a.db", (Sample){.n_events = 4, .label = "at 12:30"});
  store_sample("a.db", (Sample){STORAGE_NONE, .n_events = 4});
  store_sample("b:c.db", (Sample){STORAGE_PACKED, .n_events = 4, .backwards = true});
  assert_contains(recoflow("diff a.db:1 a.db"), "The outputs are equal.");
  assert_contains(recoflow("diff 'a.db:at 12:30' b:c.db:last"), "The outputs are equal.");
  store_sample("c.db", (Sample){STORAGE_COLUMNS, .n_events = 4, .backwards = true});
  assert_contains(recoflow("diff c.db b:c.db"), "The outputs are equal.");
  assert_refused("no run '3'", "diff a.db:3 a.db");
}

TEST_CASE(diff_names_cuts_counts_metrics_and_the_first_difference) {
  store_sample("a.db", (Sample){.n_events = 4});
  store_sample("a.db", (Sample){STORAGE_COLUMNS, .n_events = 4, .min_energy = 1.5});
  const char *report = differences("a.db:1 a.db:2");
  assert_contains(report, "find min_energy 0 1.5 GeV\n");
  assert_contains(report, "find rows 15 9 -40.00%\n");
  assert_contains(report, "find min_energy 0 6\n");
  assert_contains(report, "find kept 1 0.6 -40.00%\n");
  assert_contains(report, "Events whose outputs differ: 3, first event 100.");
  assert_contains(report, "First difference: node find, event 100: in blob");
  assert_contains(report, "blobs find 15 9 6 0 0\n"); // renumbered, but the same objects
  assert_contains(differences("a.db:2 a.db:1"), "blobs find 9 15 0 6 0\n");
}

TEST_CASE(diff_tells_changed_objects_from_lost_ones) {
  store_sample("a.db", (Sample){.n_events = 2});
  store_sample("a.db", (Sample){.n_events = 2});
  sql_run("a.db", "UPDATE blobs SET energy = 9 WHERE run = 2 AND event = 101 AND blob = 3;"
                  "UPDATE events SET hash = 'other' WHERE run = 2 AND event = 101");
  const char *report = differences("a.db:1 a.db:2");
  assert_contains(report, "blobs find 10 10 0 0 1\n");
  assert_contains(report, "node find, event 101: in blobs, row 3 has energy 3.25 against 9.");
}

TEST_CASE(diff_notices_missing_and_failed_events) {
  store_sample("a.db", (Sample){.n_events = 4});
  store_sample("a.db", (Sample){.n_events = 5, .failing_event = 101});
  assert_contains(differences("a.db:1 a.db:2"),
                  "Events only in b: 1, first event 104.\n"
                  "Events that failed in only one run: 1, first event 101.");
}

static void store_shards(StorageMode storage) {
  for (int shard = 0; shard < 3; shard++)
    store_sample(rf_text(test_pool, "s%d.db", shard),
                 (Sample){storage, .n_events = 8, .min_energy = 1, .shard = shard, .n_shards = 3});
}

static void assert_same_run(const char *database) {
  static const char *const tables[] = {"cutflow", "metrics", "metric_bins", "events", "counts",
                                       "cuts",    "labels",  "inputs",      "blobs",  "blob_parts"};
  for (int i = 0; i < COUNT_OF(tables); i++) {
    const char *command = "\"$RECOFLOW\" query %s 'SELECT * FROM %s WHERE run = :run' --format csv"
                          " | cut -d, -f2-";
    const char *whole = shell(command, "whole.db", tables[i]).out;
    assert_true(rf_split_text(test_pool, whole, "\n").count > 1);
    assert_string_equal(shell(command, database, tables[i]).out, whole);
  }
}

TEST_CASE(merge_gives_the_unsharded_run) {
  const char *hash = store_sample("whole.db", (Sample){.n_events = 8, .min_energy = 1});
  for (StorageMode storage = STORAGE_ROWS; storage <= STORAGE_COLUMNS; storage++) {
    store_shards(storage);
    assert_contains(recoflow("merge -o all.db s2.db s0.db s1.db"), hash);
    assert_same_run("all.db");
  }
  assert_contains(recoflow("merge -o s1.db s0.db s1.db s2.db --label all"), hash);
  assert_same_run("s1.db");
  assert_string_equal(
      sql_text("all.db",
               "SELECT group_concat(n) FROM (SELECT count(*) n FROM timings"
               " JOIN shards USING(run, shard) WHERE run = 1 AND host <> '' GROUP BY shard)"),
      "6,6,4");
  assert_string_equal(sql_text("all.db", "SELECT json_array(status, events, shard) FROM runs"),
                      "[\"done\",8,null]");
}

TEST_CASE(merge_refuses_what_does_not_fit) {
  store_shards(STORAGE_ROWS);
  store_sample("cut.db", (Sample){.n_events = 8, .min_energy = 2, .shard = 2, .n_shards = 3});
  store_sample("whole.db", (Sample){.n_events = 2});
  assert_refused("cut.db:1 has another configuration than s0.db:1",
                 "merge -o all.db s0.db s1.db cut.db");
  assert_refused("shard 1 is repeated", "merge -o all.db s0.db s1.db s2.db s1.db");
  assert_refused("event 100 is repeated", "merge -o all.db whole.db whole.db");
  assert_refused("missing or unfinished: 0, 2|--partial", "merge -o all.db s1.db");
  sql_run("s2.db", "UPDATE runs SET status = 'running'");
  assert_refused("s2.db:1: its status is running|--resume", "merge -o all.db s0.db s1.db s2.db");
  sql_run("s2.db", "UPDATE runs SET status = 'done'; UPDATE inputs SET hash = 'other'");
  assert_refused("s2.db:1: its input events.csv", "merge -o all.db s0.db s1.db s2.db");
  assert_int_equal(sql_int("all.db", "SELECT count(*) FROM events"), 0);

  recoflow("merge -o all.db s0.db s1.db --partial");
  assert_string_equal(
      sql_text("all.db", "SELECT events || ' ' || status || ', ' || message FROM runs"),
      "6 interrupted, shards missing or unfinished: 2");
}

TEST_CASE(trace_is_json_whose_tracks_never_overlap) {
  store_sample("a.db", (Sample){.n_events = 3, .label = "\"quoted\""});
  sql_run("a.db", "INSERT INTO timings VALUES(1, NULL, 0, 'branch', 0, 100.25, 1),"
                  " (1, NULL, 0, 'upload', 0, 99, 1)");
  sql_run("t.db",
          "CREATE TABLE spans AS SELECT key, json_extract(value, '$.ph') phase,"
          " json_extract(value, '$.tid') track, json_extract(value, '$.ts') start,"
          " json_extract(value, '$.dur') duration, json_extract(value, '$.args.name') name"
          " FROM json_each('%s', '$.traceEvents')",
          recoflow("trace a.db"));
  assert_int_equal(sql_int("t.db", "SELECT sum(duration) FROM spans WHERE phase = 'X'"), 4250);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM spans a JOIN spans b USING(track) WHERE"
                                   " a.key < b.key AND b.start < a.start + a.duration"),
                   0);
  assert_contains(sql_text("t.db", "SELECT group_concat(name) FROM spans"),
                  ",writer,stream 0 copies,stream 0,stream 0");
  assert_refused("a.db: a database", "trace a.db -o a.db");
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM runs"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(diff_accepts_equal_outputs_however_stored),
                                     TEST(diff_names_cuts_counts_metrics_and_the_first_difference),
                                     TEST(diff_tells_changed_objects_from_lost_ones),
                                     TEST(diff_notices_missing_and_failed_events),
                                     TEST(merge_gives_the_unsharded_run),
                                     TEST(merge_refuses_what_does_not_fit),
                                     TEST(trace_is_json_whose_tracks_never_overlap)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
