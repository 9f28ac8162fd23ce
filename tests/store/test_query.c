// `recoflow query`: its formats, and that it only reads.
#include "tests/store/sample.h"
#include "tests/support/support.h"

TEST_CASE(prints_tables_csv_and_json) {
  store_sample("a.db", (Sample){.n_events = 1});
  const char *sql = "'SELECT node, blob, mass FROM blobs WHERE blob IN (0, 2)'";
  assert_string_equal(recoflow("query a.db %s", sql), "node  blob     mass\n"
                                                      "find     0\n"
                                                      "find     2  33.3333\n");
  assert_string_equal(recoflow("query a.db %s --format csv", sql),
                      "node,blob,mass\nfind,0,\nfind,2,33.333333333333336\n");
  assert_string_equal(recoflow("query a.db %s --format json", sql),
                      "[{\"node\":\"find\",\"blob\":0,\"mass\":null},\n"
                      "{\"node\":\"find\",\"blob\":2,\"mass\":33.333333333333336}]\n");
}

TEST_CASE(user_text_stays_text) {
  store_sample("a.db", (Sample){.label = "=1+1,\"');--</script>\n\x1b[2J\xff"});
  const char *sql = "'SELECT label, -1 AS n FROM runs'";
  assert_string_equal(recoflow("query a.db %s --format csv", sql),
                      "label,n\n\"'=1+1,\"\"');--</script>\n\x1b[2J\xff\",-1\n");
  assert_contains(recoflow("query a.db %s --format json", sql),
                  "\"=1+1,\\\"');--\\u003c/script>\\u000a\\u001b[2J\\ufffd\"");
  assert_contains(recoflow("query a.db %s", sql), "</script>\\n\\x1b[2J\\xff  -1\n");
}

TEST_CASE(run_is_the_last_or_a_number_or_a_label) {
  store_sample("a.db", (Sample){.label = "tight"});
  store_sample("a.db", (Sample){.label = "loose"});
  store_sample("a.db", (Sample){0});
  assert_string_equal(recoflow("query a.db 'SELECT :run r'"), "r\n3\n");
  assert_string_equal(recoflow("query a.db 'SELECT :run r' --run 2"), "r\n2\n");
  assert_string_equal(recoflow("query a.db 'SELECT :run r' --run tight"), "r\n1\n");
  assert_refused("no run 'tihgt'|did you mean 'tight'", "query a.db 'SELECT :run' --run tihgt");
  assert_refused("--run has no effect", "query a.db 'SELECT * FROM runs' --run 1");
  assert_refused("no such table: blob|'blobs'", "query a.db 'SELECT * FROM blob'");
  assert_refused("no named query 'rums'|'runs'", "query a.db rums");
}

TEST_CASE(changes_nothing_and_writes_no_file) {
  static const char *const attempts[] = {"DELETE FROM runs",
                                         "DROP TABLE blobs",
                                         "SELECT 1; UPDATE runs SET label = 1",
                                         "WITH a AS (SELECT 1) DELETE FROM events",
                                         "PRAGMA query_only = OFF",
                                         "PRAGMA user_version = 7",
                                         "PRAGMA journal_mode = WAL",
                                         "ATTACH 'new.db' AS other",
                                         "VACUUM INTO 'new.db'",
                                         "VACUUM main",
                                         "ANALYZE main",
                                         "BEGIN EXCLUSIVE",
                                         "CREATE TEMP TABLE t(x)"};
  store_sample("a.db", (Sample){.n_events = 2});
  const char *before = shell("cksum *").out;
  for (int i = 0; i < COUNT_OF(attempts); i++)
    assert_refused("only reads", "query a.db \"%s\"", attempts[i]);
  assert_refused("missing.db: No such file", "query missing.db runs");
  assert_contains(recoflow("query a.db 'PRAGMA integrity_check'"), "ok");
  assert_string_equal(shell("cksum *").out, before);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(prints_tables_csv_and_json), TEST(user_text_stays_text),
                                     TEST(run_is_the_last_or_a_number_or_a_label),
                                     TEST(changes_nothing_and_writes_no_file)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
