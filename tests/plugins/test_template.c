// The template, built as docs/first-module.md says, and all that must then work for it unaided.
#include <stdlib.h>

#include "recoflow/maths.h"
#include "tests/plugins/building.h"
#include "tests/tracking/toy.h"

#define PLUGIN "--plugin isolation/build/isolation.so"
#define ISOLATION "isolation/isolation.yaml " PLUGIN

static int follow_the_manual(void **state) {
  const int status = enter_installed(state);
  setenv("CFLAGS", rf_text(test_pool, "%s -Werror", build_flags()), 1);
  setenv("LDFLAGS", build_flags(), 1);
  run_page("first-module.md");
  return status;
}

static double isolation_at(int event, double pt) {
  return sql_real(DB, "SELECT isolation FROM tracks WHERE event = %d AND abs(pt / %g - 1) < 0.02",
                  event, pt);
}

TEST_CASE(values_are_those_computed_by_hand) {
  // Event, pt, phi, cot(theta), z. Near the middle, eta is nearly cot(theta).
  const ToyTrack tracks[] = {
      {0, 2, 1.0, 0, 0},          {0, 3, 1.2, 0, 0}, // 0.2 apart
      {0, 5, 1.0, 0.25, 0},                          // 0.25 from the first, 0.32 from the second
      {0, 7, 0.9, -0.1, 3},                          // of another collision
      {0, 1.2, 0.85, 0, 0},                          // too soft, 0.15 from the first
      {1, 4, PI_F64 - 0.1, 0, 0}, {1, 6, 0.1 - PI_F64, 0, 0}, // 0.2 apart, across the seam
      {1, 9, 1.0, 0, 0}};                                     // where the other event has tracks
  ToyHits hits = {0};
  for (int i = 0; i < COUNT_OF(tracks); i++) add_track(&hits, tracks[i], "0123");
  write_hits(&hits, 3);
  run_toy(ISOLATION " --set isolation.min_pt=1.5");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM tracks"), COUNT_OF(tracks));
  const double expected[] = {3 + 5, 2, 2, 0, 2 + 5, 6, 4, 0};
  for (int i = 0; i < COUNT_OF(tracks); i++)
    assert_near(isolation_at(tracks[i].event, tracks[i].pt), expected[i], 0.01 * expected[i]);
  assert_int_equal(counter("isolation", "isolated"), 2);
  assert_int_equal(rejected_by("isolation", "min_pt"), 4);
  assert_int_equal(rejected_by("isolation", "max_dz"), 3 + 4);
  assert_int_equal(rejected_by("isolation", "radius"), 3 + 4);
  assert_string_equal(sql_text(DB, "SELECT group_concat(accepted) FROM decisions"), "1,1,0");
}

TEST_CASE(values_are_those_of_sql_and_old_columns_stay) {
  recoflow("run " ISOLATION " " FEW_EVENTS " --batch 3 --set isolation.radius=0.7 -o sql.db");
  assert_true(sql_int("sql.db", "SELECT sum(isolation > 0) FROM tracks") > 20);
  assert_near(
      sql_real("sql.db",
               "SELECT max(abs(isolation - (SELECT total(b.pt) FROM tracks AS b"
               " WHERE b.event = a.event AND b.track != a.track AND b.pt >= 0.5"
               " AND abs(b.zip - a.zip) <= 0.2 AND pow(b.eta - a.eta, 2)"
               " + pow(acos(cos(b.phi - a.phi)), 2) < 0.49)) / (1 + isolation)) FROM tracks AS a"),
      0, 1e-6);
  recoflow("run cms-pixel " FEW_EVENTS " -o sql.db");
  const char *columns = "SELECT group_concat(name) FROM (SELECT name FROM output_columns"
                        " WHERE table_name = 'tracks' AND run = %d ORDER BY position)";
  assert_string_equal(sql_text("sql.db", columns, 1),
                      rf_text(test_pool, "%s,isolation", sql_text("sql.db", columns, 2)));
  assert_string_equal(
      sql_text("sql.db", "SELECT unit FROM output_columns WHERE name = 'isolation'"), "GeV");
  assert_int_equal(sql_int("sql.db", "SELECT count(DISTINCT node) FROM outputs WHERE run = 1"
                                     " AND table_name IN ('tracks', 'track_hits')"),
                   1);
}

TEST_CASE(every_target_and_batch_gives_the_same_bits) {
  const char *hash = output_hash(ISOLATION " " FEW_EVENTS);
  assert_string_equal(hash, output_hash(ISOLATION
                                        " " FEW_EVENTS
                                        " --backend cpu --batch 1 --debug plain,reverse,poison"));
  assert_string_not_equal(hash, output_hash(ISOLATION " " FEW_EVENTS " --set isolation.radius=1"));
}

TEST_CASE(both_storages_hold_the_column) {
  recoflow("run " ISOLATION " " FEW_EVENTS " -o rows.db");
  recoflow("run " ISOLATION " " FEW_EVENTS " --storage packed -o packed.db");
  const char *query =
      "query %s 'SELECT event, track, isolation FROM tracks WHERE isolation > 0' --format csv";
  assert_true(strlen(recoflow(query, "rows.db")) > 100);
  assert_string_equal(recoflow(query, "rows.db"), recoflow(query, "packed.db"));
}

TEST_CASE(help_and_the_schema_describe_it) {
  assert_contains(recoflow("modules " PLUGIN), "in a cone around it");
  const char *help = recoflow("modules isolation " PLUGIN);
  assert_contains(help, "0 to 1000 (cm); default 0.2");
  assert_contains(help, "Sum of the pt of the other tracks");
  assert_contains(help, "Counts: isolated");
  recoflow("modules --format json-schema " PLUGIN " >schema.json");
  assert_string_equal(shell("python3 -c \"import json; print(*json.load(open('schema.json'))"
                            "['definitions']['isolation']['properties']['params']['properties'])\"")
                          .out,
                      "min_pt max_dz radius\n");
  assert_refused("isolation.radius|out of range", "check " ISOLATION " --set isolation.radius=11");
}

TEST_CASE(a_scan_varies_its_parameters) {
  recoflow("scan " ISOLATION " " FEW_EVENTS " --vary isolation.radius=0,1 -o scan.db");
  const char *isolated =
      "SELECT sum(value) FROM counts WHERE node = 'isolation' AND name = '%s' AND run = %d";
  assert_int_equal(sql_int("scan.db", isolated, "isolated", 1),
                   sql_int("scan.db", isolated, "rows", 1));
  assert_true(sql_int("scan.db", isolated, "isolated", 2) <
              sql_int("scan.db", isolated, "rows", 2));
}

TEST_CASE(yaml_and_databases_load_no_code) {
  assert_refused("isolation|--plugin", "check isolation/isolation.yaml");
  recoflow("run " ISOLATION " " FEW_EVENTS " -o again.db");
  assert_refused("isolation|--plugin", "rerun again.db");
  recoflow("rerun again.db " PLUGIN);
  assert_int_equal(sql_int("again.db", "SELECT count(*) FROM runs"), 2);
  assert_int_equal(sql_int("again.db", "SELECT count(DISTINCT output_hash) FROM runs"), 1);
}

TEST_CASE(changed_code_shows_in_diff_and_is_not_resumed) {
  const char *run = "run isolation/isolation.yaml " FEW_EVENTS " -o code.db --plugin";
  recoflow("%s isolation/build/isolation.so", run);
  assert_string_equal(sql_text("code.db", "SELECT group_concat(name) FROM code WHERE hash <> ''"),
                      "isolation,recoflow");
  assert_int_equal(shell("cp isolation/build/isolation.so changed.so && echo >>changed.so").status,
                   0);
  assert_refused("the plug-in isolation has changed since run 1", "%s changed.so --resume", run);
  recoflow("%s changed.so", run);
  const char *changed = sql_text(
      "code.db", "SELECT substr(hash, 1, 12) FROM code WHERE run = 2 AND name = 'isolation'");
  assert_contains(recoflow("diff code.db:1 code.db:2"), changed);
  assert_null(strstr(recoflow("diff code.db:2 code.db:2"), changed));
}

TEST_CASE(it_exports_one_symbol) {
  assert_string_equal(
      shell("nm -D --defined-only -j isolation/build/isolation.so | grep -v '^_'").out,
      "recoflow_plugin\n");
}

TEST_CASE(the_gpu_gives_the_same_bits) {
  need_gpu();
  recoflow("verify " ISOLATION " --simulate 32");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_those_computed_by_hand),
      cmocka_unit_test(values_are_those_of_sql_and_old_columns_stay),
      cmocka_unit_test(every_target_and_batch_gives_the_same_bits),
      cmocka_unit_test(both_storages_hold_the_column),
      cmocka_unit_test(help_and_the_schema_describe_it),
      cmocka_unit_test(a_scan_varies_its_parameters),
      cmocka_unit_test(yaml_and_databases_load_no_code),
      cmocka_unit_test(changed_code_shows_in_diff_and_is_not_resumed),
      cmocka_unit_test(it_exports_one_symbol),
      cmocka_unit_test(the_gpu_gives_the_same_bits)};
  return cmocka_run_group_tests(tests, follow_the_manual, leave_scratch);
}
