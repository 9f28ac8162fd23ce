// What batch farms do to a run: files that arrive or move, limits that are raised, readers that
// stall.

#include "tests/support/support.h"

#define CHAIN "cms-pf-hcal -g all/geometry --threads 1"

// Events 0 to 3 as files/rechits_N.csv, of which `in` gets the first two. other.csv has the size
// and the rows of the first, and one other digit.
static void make_files(void) {
  recoflow("export cms-pf-hcal --simulate 4 -o all");
  succeed("mkdir files in && for n in 0 1 2 3; do"
          "  awk -F, -v n=$n 'NR == 1 || ($1 == n && ++rows < 200)' all/rechits.csv "
          ">files/rechits_$n.csv; done &&"
          " sed '2s/[1-8]\\([0-9]*,[^,]*\\)$/9\\1/' files/rechits_0.csv >other.csv &&"
          " ! cmp -s other.csv files/rechits_0.csv && cp files/rechits_[01].csv in");
}

static const char *hash_of(const char *database) {
  return sql_text(database, "SELECT output_hash FROM runs ORDER BY run DESC");
}

static void forget_event(const char *database, int event) {
  sql_run(database,
          "UPDATE runs SET status = 'interrupted', events = events - 1;"
          " DELETE FROM events WHERE event = %d; DELETE FROM counts WHERE event = %d",
          event, event);
}

TEST_CASE(shards_that_saw_other_files_do_not_merge) {
  make_files();
  recoflow("run " CHAIN " -i in --shard 0/2 -o 0.db");
  succeed("cp files/rechits_[23].csv in");
  recoflow("run " CHAIN " -i in --shard 1/2 -o 1.db");
  assert_refused("1.db|another set of inputs|rechits_2.csv is new", "merge -o all.db 0.db 1.db");
  assert_refused("0.db|rechits_2.csv is gone", "merge -o all.db 1.db 0.db");

  recoflow("run " CHAIN " -i in --shard 0/2 -o 0.db");
  recoflow("merge -o all.db 0.db 1.db");
  assert_string_equal(hash_of("all.db"), output_hash(CHAIN " -i files"));
  assert_int_equal(
      sql_int("1.db",
              "SELECT count(*) FROM input_files WHERE path LIKE '%%/rechits\\_%%' ESCAPE '\\'"),
      4);
  assert_int_equal(sql_int("1.db", "SELECT count(hash) FROM inputs WHERE path LIKE '%%/in/%%'"), 2);

  succeed("echo >>in/rechits_0.csv");
  recoflow("run " CHAIN " -i in --shard 1/2 -o 1.db");
  assert_refused("rechits_0.csv has changed", "merge -o all.db 0.db 1.db");
}

TEST_CASE(shards_merge_by_content_wherever_their_files_lay) {
  make_files();
  succeed("for n in 0 1 2; do mkdir job$n && cp -r all/geometry in job$n; done");
  for (int i = 0; i < 3; i++)
    recoflow("run cms-pf-hcal -g job%d/geometry -i job%d/in --shard %d/3 -o %d.db", i, i, i, i);
  recoflow("merge -o all.db 0.db 1.db 2.db");
  assert_string_equal(hash_of("all.db"), output_hash(CHAIN " -i in"));
  assert_contains(recoflow("rerun all.db"), "is the same");

  succeed("cp other.csv job2/in/rechits_0.csv");
  recoflow("run cms-pf-hcal -g job2/geometry -i job2/in --shard 2/3 -o 2.db");
  assert_refused("2.db|job2/in/rechits_0.csv has changed", "merge -o all.db 0.db 1.db 2.db");
}

TEST_CASE(a_finished_run_does_not_stand_for_other_files) {
  make_files();
  static const char run[] = "run " CHAIN " -i in --resume -o a.db";
  recoflow("%s", run);
  assert_contains(recoflow("%s", run), "already finished");
  succeed("cp files/rechits_2.csv in");
  assert_refused("rechits_2.csv is new|without --resume", "%s", run);
  succeed("rm in/rechits_[12].csv");
  assert_refused("rechits_1.csv is gone", "%s", run);
  succeed("cp files/rechits_1.csv in && cp other.csv in/rechits_0.csv");
  assert_refused("rechits_0.csv has changed", "%s", run);

  sql_run("a.db", "DROP TABLE input_files"); // as release 0.1.0 left it
  assert_refused("rechits_0.csv has changed", "%s", run);
  succeed("cp files/rechits_[02].csv in");
  assert_refused("an event is new", "%s", run);
  succeed("rm in/rechits_2.csv");
  assert_contains(recoflow("%s", run), "already finished");
}

TEST_CASE(an_unfinished_run_takes_in_a_further_file) {
  make_files();
  recoflow("run " CHAIN " -i in --storage none -o a.db");
  forget_event("a.db", 1);
  succeed("cp files/rechits_[23].csv in");
  assert_contains(recoflow("run " CHAIN " -i in --storage none --resume -o a.db"),
                  "resumed after 1");
  assert_string_equal(hash_of("a.db"), output_hash(CHAIN " -i files"));
}

TEST_CASE(a_run_resumes_in_another_folder) {
  make_files();
  recoflow("run " CHAIN " -i in --storage none -o a.db");
  const char *hash = hash_of("a.db");
  forget_event("a.db", 1);
  succeed(
      "cp -r in stranger && cp other.csv stranger/rechits_0.csv && mv in moved && cp a.db b.db");
  assert_contains(recoflow("run " CHAIN " -i moved --storage none --resume -o a.db"),
                  "resumed after 1");
  assert_string_equal(hash_of("a.db"), hash);
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM runs"), 1);
  assert_contains(recoflow("rerun a.db"), "is the same");

  const Outcome other =
      shell("$RECOFLOW run " CHAIN " -i stranger --storage none --resume -o b.db");
  assert_contains(other.err, "run 1 had other inputs");
  assert_string_equal(sql_text("b.db", "SELECT group_concat(status) FROM runs"),
                      "interrupted,done");
}

TEST_CASE(a_run_of_another_version_is_not_resumed_and_a_notice_says_so) {
  succeed("gunzip <\"$RECOFLOW_SOURCE\"/tests/released/none.db.gz >a.db");
  sql_run("a.db", "UPDATE runs SET status = 'interrupted' WHERE run = 2");
  static const char run[] = "$RECOFLOW run %s --storage none --resume -o a.db --simulate %d";
  assert_string_equal(shell(run, "cms-pf-hcal", 2).err, "");
  assert_string_equal(shell(run, "cms-pf-hcal-trigger", 1).err, "");
  assert_contains_all(shell(run, "cms-pf-hcal-trigger", 2).err,
                      "run 2 was begun by recoflow 0.1.0|a new run begins");
  assert_string_equal(shell(run, "cms-pf-hcal-trigger", 2).err, "");
  assert_string_equal(sql_text("a.db", "SELECT group_concat(status) FROM runs"),
                      "done,interrupted,done,done,done");

  static const char scan[] = "$RECOFLOW scan cms-pf-hcal --simulate 1 --vary "
                             "rechits.simulation.hard_showers=1,2 --resume -o b.db";
  succeed("%s", scan);
  sql_run("b.db", "UPDATE runs SET version = '0.1.0', status = iif(run = 2, 'running', status)");
  const Outcome outcome = shell("%s", scan);
  assert_contains(outcome.err, "run 1 was begun by recoflow 0.1.0");
  assert_int_equal(rf_split_text(test_pool, outcome.err, "\n").count, 1);
}

TEST_CASE(resuming_tries_failed_events_again) {
  static const char run[] = "cms-pixel --simulate 3 --set hits.simulation.pileup=5 --threads 1";
  static const char *const limits[][2] = {{"--memory 200K", ""},
                                          {"--set work_limit=100", "--set work_limit=100000000"}};
  for (int i = 0; i < COUNT_OF(limits); i++) {
    const char *database = rf_text(test_pool, "%d.db", i);
    for (int tries = 0; tries < 2; tries++)
      assert_int_equal(
          shell("$RECOFLOW run %s %s --resume -o %s", run, limits[i][0], database).status,
          RF_FAILED_EVENTS);
    recoflow("run %s %s --resume -o %s", run, limits[i][1], database);
    assert_string_equal(
        sql_text(database, "SELECT group_concat(events || ' ' || failed_events) FROM runs"), "3 0");
    assert_string_equal(hash_of(database), output_hash("%s", run));
  }
  recoflow("run %s --shard 0/2 -o a.db", run);
  recoflow("run %s --shard 1/2 --set work_limit=100000000 -o b.db", run);
  recoflow("merge -o all.db b.db a.db");
  assert_string_equal(hash_of("all.db"), hash_of("0.db"));
}

TEST_CASE(a_scan_resumes) {
  static const char scan[] = "scan cms-pixel --simulate 2 --set hits.simulation.pileup=2 --set "
                             "validation=null --set losses=null -o a.db --vary doublets.z0_cut=";
  static const char points[] =
      "SELECT group_concat(scan || ' ' || value || ' ' || status || ' ' || output_hash)"
      " FROM scan_points JOIN runs USING (run)";
  recoflow("%s1,3,9", scan);
  const char *whole = sql_text("a.db", points);
  succeed("rm a.db");
  recoflow("%s1,3 --resume", scan);
  sql_run("a.db", "UPDATE runs SET status = 'running' WHERE run = 2;"
                  " DELETE FROM events WHERE run = 2 AND event = 1; DELETE FROM counts WHERE run = "
                  "2 AND event = 1");
  for (int i = 0; i < 2; i++) {
    recoflow("%s1,3,9 --resume", scan);
    assert_string_equal(sql_text("a.db", points), whole);
  }
  recoflow("%s1,4 --resume", scan);
  assert_string_equal(sql_text("a.db", "SELECT group_concat(scan) FROM scan_points"), "1,1,1,4,4");
}

TEST_CASE(a_table_is_stored_for_each_of_its_entries) {
  write_file("two.yaml", "extends: cms-pf-hcal\nnodes:\n"
                         "  a: {module: filter, inputs: {rows: multi_depth}, params: {ranges: "
                         "{energy: {min: 100}, phi: {min: 1}}}}\n"
                         "  b: {module: filter, inputs: {rows: multi_depth}, params: {ranges: "
                         "{energy: {min: 100}, phi: {max: -1}}}}\n"
                         "store: [{table: pf_multi_depth, when: a, columns: [eta]}, {table: "
                         "pf_multi_depth, when: b, columns: [phi]}]\n");
  recoflow("run two.yaml --simulate 16 -o a.db");
  static const char accepted[] =
      "SELECT count(DISTINCT event) FROM decisions WHERE accepted AND node IN (%s)";
  const int64_t either = sql_int("a.db", accepted, "'a', 'b'");
  assert_true(either < 16 && either > sql_int("a.db", accepted, "'a'") &&
              either > sql_int("a.db", accepted, "'b'"));
  assert_int_equal(
      sql_int("a.db", "SELECT count(DISTINCT event) FROM pf_multi_depth WHERE eta + phi NOTNULL"),
      either);
  assert_contains(recoflow("rerun a.db"), "is the same");
}

TEST_CASE(an_export_says_what_it_lacks_and_what_is_not_its_own) {
  recoflow("run cms-pf-hcal --simulate 2 -o a.db");
  assert_string_equal(shell("$RECOFLOW export a.db -o out && $RECOFLOW export a.db -o out").err,
                      "");
  recoflow("run cms-pf-hcal --simulate 2 --set store=[pf_multi_depth] -o a.db");
  sql_run("a.db", "UPDATE runs SET status = 'interrupted' WHERE run = 2");
  succeed(
      "touch out/pf_clusters.csv.1.unfinished out/tracks.npz.2.unfinished out/notes.unfinished");
  const Outcome outcome = succeed("flock out/tracks.npz.2.unfinished $RECOFLOW export a.db -o out");
  assert_contains(outcome.err, "run 2 is unfinished (interrupted)");
  assert_contains(outcome.err, "pf_fractions.csv");
  assert_string_equal(shell("ls out | grep unfinished").out,
                      "notes.unfinished\ntracks.npz.2.unfinished\n");
}

TEST_CASE(a_query_that_nobody_reads_holds_up_no_run) {
  recoflow("run cms-pf-hcal --simulate 8 -o a.db");
  static const char query[] =
      "$RECOFLOW query a.db 'SELECT * FROM pf_fractions WHERE run = 1' --format csv";
  succeed("%s >whole && test $(wc -c <whole) -gt 200000 &&"
          " %s | { dd bs=1 count=1 && timeout 100 $RECOFLOW run cms-pf-hcal --simulate 1 -o "
          "a.db >/dev/null && cat; } | cmp - whole",
          query, query);
}

// The reader is a query that never ends.
TEST_CASE(sigterm_ends_the_wait_for_a_reader) {
  const Outcome outcome = shell("$RECOFLOW run cms-pf-hcal --simulate 1000000 --threads 1 "
                                "--storage none -o a.db 2>log & run=$!;"
                                " until $RECOFLOW query a.db 'SELECT status FROM events' 2>&1 | "
                                "grep -q done; do sleep 0.1; done;"
                                " $RECOFLOW query a.db 'WITH RECURSIVE n(i) AS (SELECT run FROM "
                                "runs UNION ALL SELECT i FROM n)"
                                "  SELECT count(*) FROM n' & reader=$!;"
                                " until grep -q waiting log; do sleep 0.1; done; kill $run; wait "
                                "$run; status=$?; kill $reader; cat log; exit $status");
  assert_int_equal(outcome.status, RF_FAILED);
  assert_contains(outcome.out, "interrupted while waiting");
  assert_int_equal(sql_int("a.db", "SELECT events = (SELECT count(*) FROM events) FROM runs"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(shards_that_saw_other_files_do_not_merge),
      TEST(shards_merge_by_content_wherever_their_files_lay),
      TEST(a_finished_run_does_not_stand_for_other_files),
      TEST(an_unfinished_run_takes_in_a_further_file),
      TEST(a_run_resumes_in_another_folder),
      TEST(a_run_of_another_version_is_not_resumed_and_a_notice_says_so),
      TEST(resuming_tries_failed_events_again),
      TEST(a_scan_resumes),
      TEST(a_table_is_stored_for_each_of_its_entries),
      TEST(an_export_says_what_it_lacks_and_what_is_not_its_own),
      TEST(a_query_that_nobody_reads_holds_up_no_run),
      TEST(sigterm_ends_the_wait_for_a_reader)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
