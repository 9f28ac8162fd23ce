// Runs stored as Arrow files: their folder, their counts, and what happens to the files afterwards.
// tests/python/test_columns.py reads them with pyarrow.
#include "engine/base/system.h"
#include "tests/store/sample.h"
#include "tests/support/support.h"

#define BLOBS "a.db.columns/1/blobs/0.arrow"
#define PF "cms-pf-hcal --backend cpu --set rechits.simulation.soft_showers=5"

static const char *files_in(const char *folder) {
  return shell("cd %s && find . -type f | sort | xargs", folder).out;
}

TEST_CASE(a_database_and_its_folder_move_together) {
  store_sample("a.db", (Sample){STORAGE_COLUMNS, .n_events = 4});
  assert_string_equal(files_in("a.db.columns"), "./1/blob_parts/0.arrow ./1/blobs/0.arrow\n");
  assert_string_equal(sql_text("a.db", "SELECT max(path) FROM column_files"), "1/blobs/0.arrow");
  const char *before = answer("a.db", "SELECT * FROM blobs");
  succeed("mkdir far; mv a.db far/b.db; mv a.db.columns far/b.db.columns; ln -s far/b.db link.db");
  assert_string_equal(answer("far/b.db", "SELECT * FROM blobs"), before);
  assert_string_equal(answer("link.db", "SELECT * FROM blobs"), before);
}

TEST_CASE(a_missing_cut_or_damaged_file_is_named) {
  static const char *const harms[][2] = {
      {"rm -r a.db.columns/1/blobs", "missing"},
      {"truncate -s -1 " BLOBS, "damaged"},
      {"truncate -s 1500 " BLOBS, "damaged"},
      {"printf spoilt | dd of=" BLOBS " bs=1 seek=2000 conv=notrunc", "not what was written"}};
  static const char *const commands[] = {"query a.db 'SELECT count(*) FROM blobs'",
                                         "export a.db -o plain.db", "export a.db -o csv",
                                         "diff a.db good.db", "merge a.db -o all.db"};
  store_sample("good.db", (Sample){STORAGE_COLUMNS, .n_events = 4});
  for (int h = 0; h < COUNT_OF(harms); h++) {
    succeed("rm -rf a.db*; cp good.db a.db; cp -r good.db.columns a.db.columns");
    succeed("%s", harms[h][0]);
    for (int c = 0; c < COUNT_OF(commands); c++)
      assert_refused(rf_text(test_pool, BLOBS "|%s", harms[h][1]), "%s", commands[c]);
    assert_string_equal(answer("a.db", "SELECT count(*) AS n FROM blob_parts"), "n\n30\n");
    assert_false(is_folder("all.db.columns/1"));
  }
  sql_run("good.db", "UPDATE column_blocks SET rows = 1000000");
  assert_refused("blobs/0.arrow|does not describe", "query good.db 'SELECT * FROM blobs'");
}

TEST_CASE(a_run_is_not_resumed_without_its_files) {
  recoflow("run " PF " --simulate 3 --threads 1 --storage columns -o a.db");
  sql_run("a.db", "UPDATE runs SET status = 'running'");
  succeed("truncate -s 100 a.db.columns/1/pf_clusters/0.arrow");
  assert_refused("pf_clusters/0.arrow: damaged",
                 "run " PF " --simulate 3 --storage columns -o a.db --resume");
}

TEST_CASE(the_folder_of_a_deleted_database_is_set_aside) {
  store_sample("a.db", (Sample){STORAGE_COLUMNS, .n_events = 4});
  store_sample("a.db", (Sample){STORAGE_COLUMNS, .n_events = 2});
  const char *before = answer("a.db", "SELECT * FROM blobs");
  succeed("mv a.db old.db; mkdir a.db.aside-1");
  const Outcome outcome = succeed("$RECOFLOW run " PF " --simulate 1 --storage columns -o a.db");
  assert_contains(outcome.err, "a.db.aside-2");
  assert_string_equal(shell("find a.db.columns -name 'blob*' -o -name 2").out, "");
  succeed("mv a.db.aside-2 old.db.columns");
  assert_string_equal(answer("old.db", "SELECT * FROM blobs"), before);
}

TEST_CASE(no_name_leaves_the_folder) {
  store_sample("a.db", (Sample){STORAGE_COLUMNS, .n_events = 1});
  sql_run("a.db", "UPDATE outputs SET table_name = '..' WHERE table_name = 'blobs';"
                  "UPDATE output_columns SET table_name = '..' WHERE table_name = 'blobs'");
  assert_refused("'..' cannot be a file's name", "merge a.db -o all.db");
}

TEST_CASE(a_merged_run_needs_no_shard) {
  store_sample("whole.db", (Sample){.n_events = 6});
  for (int shard = 0; shard < 3; shard++)
    store_sample(shard ? "s.db" : "all.db",
                 (Sample){STORAGE_COLUMNS, .n_events = 6, .shard = shard, .n_shards = 3});
  assert_refused("--partial", "merge -o all.db all.db:1 s.db:1");
  assert_false(is_folder("all.db.columns/2"));
  recoflow("merge -o all.db all.db:1 s.db:1 --partial");
  recoflow("merge -o all.db s.db:2 all.db:1 s.db:1");
  succeed("rm -r s.db s.db.columns all.db.columns/1");
  assert_string_equal(answer("all.db", "SELECT count(*) AS n FROM blobs WHERE run = 2"), "n\n20\n");
  assert_contains(recoflow("diff whole.db all.db:3"), "blobs  find  25  25     0       0        0");
  assert_string_equal(files_in("all.db.columns/3"), "./blob_parts/0.arrow ./blobs/0.arrow\n");
  assert_int_equal(sql_int("all.db", "SELECT total FROM column_counts WHERE run = 3"), 25);
}

// Reading all counts for each event would take hours.
TEST_CASE(counts_are_looked_up_by_event) {
  store_sample("a.db", (Sample){.n_events = 2});
  store_sample("a.db", (Sample){STORAGE_COLUMNS, .n_events = 2});
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM counts WHERE run = 2"), 0);
  sql_run("a.db",
          "WITH RECURSIVE e(n) AS (SELECT 102 UNION ALL SELECT n + 1 FROM e WHERE n < 100099)"
          "INSERT INTO column_events SELECT 2, n, 0, counts FROM e, column_events"
          " WHERE event = 100");
  assert_string_equal(answer("a.db", "SELECT sum((SELECT sum(value) FROM counts"
                                     " WHERE run = e.run AND event = e.event)) AS n"
                                     " FROM column_events e"),
                      "n\n500000\n");
  assert_string_equal(
      answer("a.db", "SELECT sum(value) AS n FROM column_events JOIN counts USING(event)"),
      "n\n500010\n");
}

// The summary's first lines, with what each node found.
static const char *found_by(const char *arguments) {
  return shell("$RECOFLOW run %s | sed -n '2,/^Rate/p' | grep -v ^Rate", arguments).out;
}

TEST_CASE(totals_are_those_of_plain_counts) {
  const char *found = found_by(PF " --simulate 5 -o rows.db");
  assert_contains(found, "pf_clusters");
  assert_string_equal(found_by(PF " --simulate 5 --batch 2 -o a.db --storage columns"), found);
  const char *scan = "$RECOFLOW scan " PF " --simulate 3 --vary rechits.simulation.hard_showers=1,9"
                     " --storage %s -o %s.db | sed -n 2,3p";
  const char *points = shell(scan, "rows", "s").out;
  assert_int_equal(rf_split_text(test_pool, points, "\n").count, 2);
  assert_string_equal(shell(scan, "columns", "t").out, points);
  assert_contains(recoflow("diff s.db:2 t.db:2"), "The outputs are equal.");
}

TEST_CASE(the_other_commands_take_such_a_run) {
  recoflow("run " PF " --simulate 3 --storage columns -o a.db");
  assert_contains(recoflow("trace a.db"), "\"write\"");
  recoflow("rerun a.db");
  recoflow("bench " PF " --simulate 2 --seconds 0.01 --storage columns -o a.db");
  assert_string_equal(answer("a.db", "SELECT group_concat(DISTINCT run) AS r FROM pf_clusters"),
                      "r\n\"1,2,3\"\n");
  recoflow("export a.db:1 -o plain.db");
  assert_false(is_folder("plain.db.columns"));
  assert_string_equal(sql_text("plain.db", "SELECT storage FROM runs"), "rows");
  assert_string_equal(answer("plain.db", "counts"),
                      recoflow("query a.db counts --run 1 --format csv"));
  assert_true(sql_int("plain.db", "SELECT count(*) FROM counts JOIN pf_clusters USING(event)") > 0);
}

TEST_CASE(a_record_is_saved_again_and_again_but_not_into_memory) {
  static const char *const options[][2] = {{"simulate", "3"},
                                           {"backend", "cpu"},
                                           {"output", "a.db"},
                                           {"storage", "columns"},
                                           {"keep", NULL}};
  RfContext *context;
  RfPipeline *pipeline;
  RfRun *run;
  RfRecord *record;
  RfDatabase *memory;
  int64_t number;
  assert_int_equal(rf_context_new(&context), RF_OK);
  assert_int_equal(rf_pipeline_open(context, "cms-pf-hcal", NULL, &pipeline), RF_OK);
  assert_int_equal(rf_run_new(pipeline, &run), RF_OK);
  for (int i = 0; i < COUNT_OF(options); i++)
    assert_int_equal(rf_run_set(run, options[i][0], options[i][1]), RF_OK);
  assert_int_equal(rf_run_all(run), RF_OK);
  assert_int_equal(rf_run_record(run, &record), RF_OK);
  rf_run_free(run);
  const char *sql = "'SELECT count(*), sum(energy) FROM pf_clusters WHERE run = :run'";
  const char *expected = recoflow("query a.db %s", sql);
  for (int i = 0; i < 2; i++) {
    assert_int_equal(rf_record_save(record, "b.db", "columns", &number), RF_OK);
    assert_string_equal(recoflow("query b.db %s", sql), expected);
  }
  assert_int_equal(rf_database_new(&memory), RF_OK);
  assert_int_equal(rf_record_save(record, rf_database_name(memory), "columns", &number), RF_USAGE);
  assert_contains(rf_error(), "in memory");
  assert_int_equal(rf_record_save(record, rf_database_name(memory), "packed", &number), RF_OK);
  assert_int_equal(number, 1);
  rf_database_free(memory);
  rf_record_free(record);
  rf_pipeline_free(pipeline);
  rf_context_free(context);
}

TEST_CASE(files_do_not_grow_in_number_with_batches) {
  recoflow("run " PF " --simulate 60 --batch 1 --threads 3 --storage columns -o a.db");
  assert_int_equal(sql_int("a.db", "SELECT max(block) FROM column_blocks"), 59);
  assert_true(sql_int("a.db", "SELECT max(file) FROM column_files") < 3);
  assert_int_equal(rf_split_text(test_pool, files_in("a.db.columns"), " ").count,
                   sql_int("a.db", "SELECT count(*) FROM column_files"));
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(a_database_and_its_folder_move_together),
                                     TEST(a_missing_cut_or_damaged_file_is_named),
                                     TEST(a_run_is_not_resumed_without_its_files),
                                     TEST(the_folder_of_a_deleted_database_is_set_aside),
                                     TEST(no_name_leaves_the_folder),
                                     TEST(a_merged_run_needs_no_shard),
                                     TEST(counts_are_looked_up_by_event),
                                     TEST(totals_are_those_of_plain_counts),
                                     TEST(the_other_commands_take_such_a_run),
                                     TEST(a_record_is_saved_again_and_again_but_not_into_memory),
                                     TEST(files_do_not_grow_in_number_with_batches)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
