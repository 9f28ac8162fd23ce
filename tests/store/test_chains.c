// Named queries, `diff`, `merge` and `export` on what the real chains store.
#include <string.h>

#include "tests/support/support.h"

#define SMALL "--simulate 3 --backend cpu --set hits.simulation.pileup=5"

static void write_pipeline_with_filters(void) {
  write_file("filtered.yaml",
             "extends: all-chains\n"
             "nodes:\n"
             "  any: {module: filter, inputs: {rows: selection}}\n"
             "  never: {module: filter, inputs: {rows: selection},\n"
             "          params: {ranges: {pt: {max: 0}}}}\n"
             "  spectrum: {module: observables, inputs: {rows: selection},\n"
             "    params: {histograms: {pt: {value: pt, low: 0, high: 5, bins: 5}}}}\n");
}

static void assert_answers_as_rows(const char *storage) {
  for (int shard = 0; shard < 2; shard++)
    recoflow("run filtered.yaml " SMALL " --storage %s --shard %d/2 -o s%d.db", storage, shard,
             shard);
  succeed("rm -f merged.db");
  recoflow("merge -o merged.db s1.db s0.db");
  assert_contains(recoflow("diff rows.db merged.db"), "The outputs are equal.");

  const RfNames listed = rf_split_text(test_pool, recoflow("query --list"), "\n");
  assert_true(listed.count > 20);
  for (int i = 0; i < listed.count; i++) {
    const RfNames words = rf_split_text(test_pool, listed.items[i], " ");
    const char *name = words.items[0];
    assert_true(words.count > 2);
    const char *answer = recoflow("query merged.db %s", name);
    if (!rf_has_word("failed_events inputs scan tune trigger_menu", name) &&
        !strchr(answer, '\n')[1])
      fail_msg("%s has no rows", name);
    if (!rf_has_word("runs shards timing", name))
      assert_string_equal(answer, recoflow("query rows.db %s", name));
  }
  assert_contains(recoflow("query merged.db trigger_rates --format csv"),
                  "\nany,3,3,1,0,3\nnever,3,0,0,0,0\n");
  assert_contains(recoflow("query merged.db trigger_overlaps --format csv"),
                  "\nany,never,0,3,0,\n");
}

TEST_CASE(named_queries_answer_alike_for_rows_and_merged_shards) {
  write_pipeline_with_filters();
  recoflow("run filtered.yaml " SMALL " -o rows.db");
  assert_answers_as_rows("packed");
  assert_answers_as_rows("columns");
}

TEST_CASE(diff_finds_the_node_whose_cut_changed_and_the_tracks_it_lost) {
  recoflow("run cms-pixel " SMALL " --hash-nodes -o a.db");
  recoflow("run cms-pixel " SMALL " --hash-nodes -o a.db --set doublets.z0_cut=3");
  const Outcome outcome = shell("\"$RECOFLOW\" diff a.db:1 a.db:2 | tr -s ' '");
  assert_contains(outcome.out, "First difference: node doublets, event 0");
  const char *tracks =
      "SELECT event, group_concat(hit) FROM track_hits WHERE run = %d GROUP BY event, track";
  const char *before = rf_text(test_pool, tracks, 1), *after = rf_text(test_pool, tracks, 2);
  assert_contains(
      outcome.out,
      sql_text("a.db",
               "SELECT printf(' tracks vertices %%d %%d %%d %%d ', (SELECT count(*) FROM (%s)),"
               " (SELECT count(*) FROM (%s)), (SELECT count(*) FROM (%s EXCEPT %s)),"
               " (SELECT count(*) FROM (%s EXCEPT %s)))",
               before, after, before, after, after, before));
}

TEST_CASE(exported_files_keep_every_bit) {
  recoflow("run cms-pixel " SMALL " -o a.db");
  recoflow("export a.db -o out --format npz");
  import_table("a.db", "exported", "out/tracks.npz");
  const char *columns = "event, track, pt, tip, chi2, charge, coalesce(vertex, -1)";
  assert_true(sql_int("a.db", "SELECT count(*) FROM tracks") > 100);
  assert_int_equal(
      sql_int("a.db",
              "SELECT count(*) FROM (SELECT %s FROM tracks INTERSECT SELECT %s FROM exported)",
              columns, columns),
      sql_int("a.db", "SELECT count(*) FROM tracks"));
}

TEST_CASE(export_does_not_replace_an_input) {
  recoflow("export cms-pixel --simulate 1 --set hits.simulation.pileup=1 -o data --format csv");
  recoflow("run cms-pixel -g data -i data --set 'store=[hits]' -o a.db");
  const char *before = shell("cksum data/hits.csv").out;
  assert_refused("data/hits.csv: a run's input", "export a.db -o data");
  assert_string_equal(shell("cksum data/hits.csv").out, before);
}

TEST_CASE(diff_says_when_the_stored_tables_differ) {
  recoflow("run cms-pf-hcal --simulate 1 -o a.db");
  recoflow("run cms-pf-hcal --simulate 1 -o a.db --set 'store=[pf_fractions]'");
  assert_contains(shell("\"$RECOFLOW\" diff a.db:1 a.db:2 | tr -s ' '").out,
                  "\n a pf_clusters multi_depth");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(named_queries_answer_alike_for_rows_and_merged_shards),
      TEST(diff_finds_the_node_whose_cut_changed_and_the_tracks_it_lost),
      TEST(exported_files_keep_every_bit), TEST(export_does_not_replace_an_input),
      TEST(diff_says_when_the_stored_tables_differ)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
