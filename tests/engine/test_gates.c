// `when` on a node: it and all below it run on the accepted events only.
#include <string.h>

#include "tests/support/support.h"

// `hot` gates the rest of its own chain and the source of another, within which `stiff` gates more.
static void write_pipelines(void) {
  write_file("open.yaml",
             "extends: [cms-pixel, cms-pf-hcal]\n"
             "nodes:\n"
             "  hits: {simulation: {pileup: 1}}\n"
             "  hot: {module: filter, inputs: {rows: pf_clusters},\n"
             "        params: {ranges: {energy: {min: 60}}}}\n"
             "  stiff: {module: filter, inputs: {rows: selection.tracks},\n"
             "          params: {min_rows: 14, ranges: {pt: {min: 5}}}}\n"
             "store: [pf_clusters.pf_clusters, pf_multi_depth, selection.tracks, vertices]\n");
  write_file("gated.yaml", "extends: ./open.yaml\n"
                           "nodes:\n"
                           "  multi_depth: {when: hot}\n"
                           "  hits: {when: hot}\n"
                           "  vertices: {when: stiff}\n");
}

#define GATED "gated.yaml --simulate 10"

static const char *accepted_by(const char *filter) {
  return sql_text("gated.db",
                  "SELECT group_concat(event) FROM decisions WHERE node = '%s' AND accepted",
                  filter);
}

static void assert_same(const char *database, const char *other, const char *query) {
  const char *ours = recoflow("query %s \"%s\" --format csv", database, query);
  assert_true(rf_split_text(test_pool, ours, "\n").count > 1);
  assert_string_equal(ours, recoflow("query %s \"%s\" --format csv", other, query));
}

static void assert_same_sums(const char *database, const char *other, const char *nodes) {
  assert_same(database, other,
              rf_text(test_pool,
                      "SELECT node, key, cut, tested, passed FROM cutflow WHERE %s UNION ALL"
                      " SELECT node, name, numerator, denominator, sum_squares FROM metrics"
                      " WHERE %s UNION ALL SELECT node, name, event, value, 0 FROM counts"
                      " WHERE %s AND value AND node <> 'stiff' ORDER BY 1, 2, 3",
                      nodes, nodes, nodes));
}

TEST_CASE(a_gated_run_has_what_an_ungated_one_has_for_the_accepted_events) {
  write_pipelines();
  recoflow("run " GATED " --batch 4 -o gated.db");
  const int n_hot = rf_split_text(test_pool, accepted_by("hot"), ",").count;
  assert_in_range(n_hot, 3, 8);
  assert_in_range(rf_split_text(test_pool, accepted_by("stiff"), ",").count, 1, n_hot - 1);

  recoflow("run open.yaml --simulate 10 -o all.db");
  assert_same("gated.db", "all.db", "SELECT * FROM pf_clusters");
  assert_same_sums("gated.db", "all.db", "node IN ('rechits', 'pf_topo', 'pf_clusters', 'hot')");

  recoflow("run open.yaml --simulate 10 --select %s -o hot.db", accepted_by("hot"));
  assert_same("gated.db", "hot.db", "SELECT * FROM tracks");
  assert_same("gated.db", "hot.db", "SELECT * FROM pf_multi_depth");
  assert_same("gated.db", "hot.db", "SELECT * FROM decisions WHERE node = 'stiff' AND n_rows");
  assert_same_sums("gated.db", "hot.db",
                   "node IN ('multi_depth', 'pf_validation', 'hits', 'doublets', 'links',"
                   " 'selection', 'stiff')");

  recoflow("run open.yaml --simulate 10 --select %s -o stiff.db", accepted_by("stiff"));
  assert_same("gated.db", "stiff.db", "SELECT * FROM vertices");
  assert_same_sums("gated.db", "stiff.db", "node IN ('vertices', 'validation', 'losses')");

  assert_int_equal(sql_int("gated.db", "SELECT count(*) FROM decisions WHERE node = 'stiff'"), 10);
  assert_contains(recoflow("rerun gated.db"), "is the same");
}

static const char *hash_of(const char *database) {
  return sql_text(database, "SELECT output_hash FROM runs");
}

static void assert_same_run(const char *database) {
  assert_string_equal(hash_of(database), hash_of("gated.db"));
  assert_same_sums(database, "gated.db", "1");
  assert_same(database, "gated.db", "SELECT * FROM decisions ORDER BY node, event");
}

TEST_CASE(batches_storages_shards_and_resuming_change_nothing) {
  write_pipelines();
  recoflow("run " GATED " --batch 1 -o gated.db");
  static const char *const options[] = {"--batch 3 --storage packed --debug poison,reverse",
                                        "--batch 10 --storage columns --debug separate,plain",
                                        "--batch 10 --storage none --threads 1 --memory 2M"};
  for (int i = 0; i < COUNT_OF(options); i++) {
    const char *database = rf_text(test_pool, "%d.db", i);
    recoflow("run " GATED " %s -o %s", options[i], database);
    assert_same_run(database);
    if (i < 2) assert_same(database, "gated.db", "SELECT * FROM vertices ORDER BY event, vertex");
  }
  for (int shard = 0; shard < 3; shard++)
    recoflow("run " GATED " --batch 2 --shard %d/3 -o shard%d.db", shard, shard);
  recoflow("merge -o merged.db shard?.db");
  assert_same_run("merged.db");
}

// The work limit fails events in the tracking, which runs after the clusters have been counted.
TEST_CASE(an_event_that_fails_behind_a_gate_is_counted_nowhere_and_can_be_resumed) {
  write_pipelines();
  recoflow("run " GATED " -o gated.db");
  assert_int_equal(shell("$RECOFLOW run " GATED " --batch 5 --set work_limit=30000 -o a.db").status,
                   RF_FAILED_EVENTS);
  assert_contains(sql_text("a.db", "SELECT message FROM events WHERE status = 'failed'"),
                  "doublets");
  recoflow("run " GATED " --select %s -o sound.db",
           sql_text("a.db", "SELECT group_concat(event) FROM events WHERE status = 'done'"));
  assert_same_sums("a.db", "sound.db", "1");
  recoflow("run " GATED " --resume -o a.db");
  assert_same_run("a.db");
}

TEST_CASE(bench_loads_a_gated_source_before_its_clock_starts) {
  write_pipelines();
  const Outcome outcome =
      shell("$RECOFLOW bench " GATED " --batch 5 --threads 1 --seconds 0.001 -o a.db");
  assert_int_equal(outcome.status, 0);
  assert_string_equal(sql_text("a.db", "SELECT group_concat(name) FROM figures"
                                       " WHERE name IN ('time.read', 'time.doublets')"),
                      "time.doublets");
}

TEST_CASE(a_gate_can_be_removed_and_a_wrong_one_is_refused) {
  write_pipelines();
  const char *open = recoflow("check open.yaml");
  assert_string_equal(recoflow("check gated.yaml --set hits.when=null --set multi_depth.when=null"
                               " --set vertices.when=null"),
                      open);
  assert_null(strstr(recoflow("check gated.yaml --set hot=null --set stiff=null"), "when"));
  assert_contains(recoflow("graph gated.yaml"), "\"hot\" -> \"hits\" [label=\" when\"");
  write_file("copy.yaml", "include: {one: ./gated.yaml}\n");
  assert_contains(recoflow("check copy.yaml"), "when: one_stiff");
  assert_refused("hits.when|no node 'hott'|did you mean 'hot'",
                 "check gated.yaml --set hits.when=hott");
  assert_refused("hits.when|pf_topo is no filter", "check gated.yaml --set hits.when=pf_topo");
  assert_refused("cycle|hits reads stiff", "check gated.yaml --set hits.when=stiff");
  assert_refused("hits.when", "check gated.yaml --set 'hits.when=[hot, stiff]'");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_gated_run_has_what_an_ungated_one_has_for_the_accepted_events),
      TEST(batches_storages_shards_and_resuming_change_nothing),
      TEST(an_event_that_fails_behind_a_gate_is_counted_nowhere_and_can_be_resumed),
      TEST(bench_loads_a_gated_source_before_its_clock_starts),
      TEST(a_gate_can_be_removed_and_a_wrong_one_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
