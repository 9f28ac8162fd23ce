// Packed tables and Arrow files answer as plain tables do, alone or beside them, and are exported.
#include "tests/store/sample.h"
#include "tests/support/support.h"

static const char *const questions[] = {
    "SELECT * FROM blobs",
    "SELECT * FROM blob_parts",
    "SELECT typeof(energy), typeof(mass), typeof(parent), count(*) FROM blobs GROUP BY 1, 2, 3",
    "SELECT * FROM blobs WHERE run = 2 AND event = 103 AND blob = 2",
    "SELECT * FROM blob_parts WHERE blob = 3 AND node = 'find'",
    "SELECT * FROM blobs WHERE event = '101' AND run = 1.0 AND node = 'FIND' COLLATE NOCASE",
    "SELECT * FROM blobs WHERE event = 102 OR blob = 2.5 OR run = NULL OR node = 'other'",
    "SELECT * FROM blob_parts WHERE event IN (103, 100) AND blob IN (4, 0) ORDER BY run, event",
    "SELECT * FROM blobs WHERE node = 'find' ORDER BY run, event DESC, blob",
    "SELECT * FROM blob_parts WHERE run = 3 ORDER BY event, blob, [index]",
    "SELECT * FROM blob_parts WHERE run = 3 AND node = 'find' ORDER BY blob, event, [index]",
    "SELECT run, sum(energy * weight) FROM blobs JOIN blob_parts USING(run, event, blob) GROUP BY "
    "1",
    "SELECT a.*, b.code FROM blobs a LEFT JOIN blobs b"
    " ON (a.run, a.node, a.event, a.parent) = (b.run, b.node, b.event, b.blob)",
    "SELECT *, (SELECT max(weight) FROM blob_parts p"
    " WHERE p.run = b.run AND p.event = b.event AND p.blob = b.blob) FROM blobs b",
    "SELECT * FROM counts WHERE event > 100 AND event <= '103' AND name = 'ROWS' COLLATE NOCASE",
    "SELECT * FROM counts WHERE run IN (3, 1) AND event < 102.5 AND node = 'find' AND value > 0",
    "SELECT * FROM counts a JOIN counts b USING(event, name) WHERE a.run = 1 ORDER BY event, b.run",
    "SELECT * FROM counts JOIN events USING(run, event)"};

static void store_three(const char *path, StorageMode first, StorageMode second,
                        StorageMode third) {
  store_sample(path, (Sample){first, .n_events = 4, .narrow = true});
  store_sample(path, (Sample){second, .n_events = 5, .backwards = true});
  store_sample(path, (Sample){third, .n_events = 5, .failing_event = 101, .min_energy = 1});
}

TEST_CASE(all_storages_answer_as_rows) {
  store_three("rows.db", STORAGE_ROWS, STORAGE_ROWS, STORAGE_ROWS);
  store_three("packed.db", STORAGE_PACKED, STORAGE_PACKED, STORAGE_PACKED);
  store_three("columns.db", STORAGE_COLUMNS, STORAGE_COLUMNS, STORAGE_COLUMNS);
  store_three("mixed.db", STORAGE_COLUMNS, STORAGE_ROWS, STORAGE_PACKED);
  assert_int_equal(sql_int("packed.db", "SELECT count(*) FROM blobs"), 0);
  for (int i = 0; i < COUNT_OF(questions); i++) {
    const char *expected = answer("rows.db", questions[i]);
    assert_string_equal(answer("packed.db", questions[i]), expected);
    assert_string_equal(answer("columns.db", questions[i]), expected);
    assert_string_equal(answer("mixed.db", questions[i]), expected);
  }
}

// Each event of 60,000 blobs is larger than a block. Scanning for each row would take hours.
TEST_CASE(joins_look_rows_up) {
  const char *join = "SELECT sum(weight) FROM blobs JOIN blob_parts USING(run, event, blob)";
  store_sample("packed.db", (Sample){STORAGE_PACKED, .n_events = 2, .rows_per_event = 60000});
  assert_contains(recoflow("query packed.db '%s'", join), " 120000\n");
  assert_contains(recoflow("query packed.db 'EXPLAIN QUERY PLAN %s'", join), "INDEX 13:");
  store_sample("columns.db", (Sample){STORAGE_COLUMNS, .n_events = 2, .rows_per_event = 60000});
  assert_contains(recoflow("query columns.db '%s'", join), " 120000\n");
  store_sample("rows.db", (Sample){.n_events = 2});
  assert_contains(recoflow("query rows.db 'EXPLAIN QUERY PLAN %s'", join), "event=? AND blob=?");
}

TEST_CASE(damaged_index_is_an_error) {
  store_sample("a.db", (Sample){STORAGE_PACKED, .n_events = 2});
  sql_run("a.db", "UPDATE packed_events SET rows = 1000000 WHERE event = 101");
  assert_refused("a.db|event 101|outside its block", "query a.db 'SELECT * FROM blobs'");
}

TEST_CASE(a_query_loads_only_the_runs_that_it_reads) {
  store_three("a.db", STORAGE_PACKED, STORAGE_COLUMNS, STORAGE_PACKED);
  sql_run("a.db", "UPDATE output_columns SET type = 'other' WHERE run < 3");
  assert_contains(recoflow("query a.db 'SELECT count(*) FROM blobs WHERE run = :run'"), " 12\n");
  assert_refused("does not describe", "query a.db 'SELECT count(*) FROM blobs'");
}

TEST_CASE(exports_plain_rows_to_another_database) {
  store_three("packed.db", STORAGE_PACKED, STORAGE_PACKED, STORAGE_PACKED);
  assert_string_equal(recoflow("export packed.db -o plain.db"), "plain.db:1\n");
  assert_int_equal(sql_int("plain.db", "SELECT count(*) FROM blob_parts"), 24);
  assert_int_equal(sql_int("plain.db", "SELECT count(*) FROM packed_blocks"), 0);
  assert_string_equal(sql_text("plain.db", "SELECT output_hash FROM runs"),
                      sql_text("packed.db", "SELECT output_hash FROM runs WHERE run = 3"));
  const char *sql = "'SELECT event, blob, energy, mass, parent FROM blobs WHERE run = :run'";
  assert_string_equal(recoflow("query plain.db %s", sql), recoflow("query packed.db %s", sql));
  assert_refused("already there", "export packed.db -o ./packed.db");
}

TEST_CASE(exports_csv_and_npz) {
  store_sample("a.db", (Sample){STORAGE_PACKED, .n_events = 3, .rows_per_event = 2});
  assert_string_equal(recoflow("export a.db -o new/csv"),
                      "new/csv/blob_parts.csv\nnew/csv/blobs.csv\nnew/csv/events.csv\n");
  assert_contains(shell("cat new/csv/blobs.csv").out, "event,blob,energy,mass,parent,charge,code\n"
                                                      "100,0,0.25,,-1,-1,4000000000\n");
  assert_string_equal(shell("cat new/csv/events.csv").out, "event\n100\n101\n102\n");
  assert_string_equal(recoflow("export a.db -o npz --format npz --tables blobs"),
                      "npz/blobs.npz\n");
  import_table("read.db", "csv", "new/csv/blobs.csv");
  import_table("read.db", "npz", "npz/blobs.npz");
  assert_int_equal(
      sql_int("read.db", "SELECT count(*) FROM (SELECT * FROM csv INTERSECT SELECT * FROM npz)"),
      4);
  assert_refused("stored no 'blob'|'blobs'", "export a.db -o npz --tables blob");
  store_sample("a.db", (Sample){STORAGE_NONE, .n_events = 1});
  assert_refused("run 2 stored no tables", "export a.db -o none");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(all_storages_answer_as_rows),
                                     TEST(joins_look_rows_up),
                                     TEST(damaged_index_is_an_error),
                                     TEST(a_query_loads_only_the_runs_that_it_reads),
                                     TEST(exports_plain_rows_to_another_database),
                                     TEST(exports_csv_and_npz)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
