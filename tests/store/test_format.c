// Which files are opened, and that the first release's format always will be.
#include <stdlib.h>

#include "engine/base/system.h"
#include "tests/store/sample.h"
#include "tests/support/support.h"

static void assert_refused_untouched(const char *path, const char *cause) {
  static const char *const commands[] = {"run cms-pf-hcal --simulate 1 -o %s",
                                         "query %s runs",
                                         "report %s",
                                         "diff good.db %s",
                                         "merge good.db -o %s",
                                         "export good.db --format sqlite -o %s"};
  const char *before = shell("cksum *").out;
  for (int i = 0; i < COUNT_OF(commands); i++)
    assert_refused(rf_text(test_pool, "%s|%s", path, cause), commands[i], path);
  assert_string_equal(shell("cksum *").out, before);
}

TEST_CASE(foreign_and_newer_files_are_refused_untouched) {
  store_sample("good.db", (Sample){.n_events = 1});
  write_file("notes.txt", "My thesis\n");
  assert_refused_untouched("notes.txt", "not a recoflow database");

  sql_run("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE runs(run); PRAGMA user_version = 1");
  write_file("other.db-journal", "SQLite would delete this");
  assert_refused_untouched("other.db", "not a recoflow database");

  store_sample("newer.db", (Sample){.n_events = 1});
  sql_run("newer.db", "PRAGMA user_version = 2");
  assert_refused_untouched("newer.db", "format 2|newer recoflow");
}

TEST_CASE(a_truncated_database_is_not_read_silently) {
  store_sample("a.db", (Sample){.n_events = 2});
  succeed("truncate -s -65536 a.db");
  assert_refused("a.db|malformed", "query a.db 'SELECT * FROM blob_parts'");
}

// format_1.sql is never edited: a release that cannot read it has broken users' files.
TEST_CASE(format_1_keeps_opening_whole) {
  const char *fixture =
      rf_text(test_pool, "%s/tests/store/format_1.sql", getenv("RECOFLOW_SOURCE"));
  sql_run("old.db", "%s", read_text_file(test_pool, fixture, 1 << 20));
  const char *blobs = "'SELECT event, blob, energy, mass, parent, charge, code FROM blobs WHERE "
                      "run = :run' --format csv";
  const char *expected = "event,blob,energy,mass,parent,charge,code\n"
                         "100,0,0.25,,,-1,4000000000\n"
                         "100,1,1.25,0,0,1,4000000001\n";
  assert_string_equal(recoflow("query old.db --run 1 %s", blobs), expected);
  assert_string_equal(recoflow("query old.db --run 2 %s", blobs), expected);
  assert_contains(recoflow("query old.db metrics"), "mean_energy");
  assert_contains(recoflow("query old.db cutflow"), "min_energy");
  recoflow("report old.db:1 old.db:2");
  recoflow("trace old.db");

  const char *hash =
      store_sample("old.db", (Sample){STORAGE_PACKED, .n_events = 1, .rows_per_event = 2});
  assert_string_equal(sql_text("old.db", "SELECT output_hash FROM runs"), hash);
  recoflow("diff old.db:1 old.db:3");
  recoflow("run cms-pf-hcal --simulate 1 -o old.db");
  recoflow("export old.db:2 -o new.db");
  assert_string_equal(recoflow("query new.db %s", blobs), expected);
  assert_string_equal(recoflow("query old.db --run 3 %s", blobs), expected);
}

TEST_CASE(the_manual_names_every_table_and_column) {
  store_sample("a.db", (Sample){STORAGE_NONE, .n_events = 1});
  const char *manual = read_text_file(
      test_pool, rf_text(test_pool, "%s/docs/database.md", getenv("RECOFLOW_SOURCE")), 1 << 20);
  const RfNames names = rf_split_text(
      test_pool,
      sql_text(
          "a.db",
          "SELECT group_concat(t.name || ',' || c.name)"
          " FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.name NOT LIKE 'sqlite%%'"),
      ",");
  for (int i = 0; i < names.count; i++)
    assert_contains(manual, rf_text(test_pool, "`%s`", names.items[i]));
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(foreign_and_newer_files_are_refused_untouched),
                                     TEST(a_truncated_database_is_not_read_silently),
                                     TEST(format_1_keeps_opening_whole),
                                     TEST(the_manual_names_every_table_and_column)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
