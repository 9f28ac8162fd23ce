// Pipeline files as people write and save them, and as they should not.
#include "tests/engine/caller.h"
#include "tests/support/support.h"

#include <stdlib.h>

#include "engine/graph/graph.h"
#include "engine/run/caller.h"

static const char *cuts_of(const char *yaml) {
  write_file("mine.yaml", yaml);
  recoflow("run mine.yaml --simulate 1 --storage none -o cuts.db");
  return sql_text("cuts.db",
                  "SELECT group_concat(node || name || key || '=' || value, ' ') FROM cuts"
                  " WHERE run = (SELECT max(run) FROM runs)");
}

static void assert_file_refused(const char *yaml, const char *pieces) {
  write_file("bad.yaml", yaml);
  assert_refused(pieces, "check bad.yaml");
}

TEST_CASE(other_spellings_give_the_same_cuts) {
  const char *clean = cuts_of("extends: cms-pf-hcal\nnodes:\n  pf_clusters:\n    params:\n"
                              "      min_fraction: 0.001\n      max_iterations: 20\n"
                              "  rechits:\n    params:\n      per_cell_thresholds: false\n");
  assert_contains(clean, "min_fraction=0.001");
  const char *const spellings[] = {
      "\xef\xbb\xbf"
      "extends: cms-pf-hcal\r\nnodes:\r\n  pf_clusters:\r\n    params:\r\n"
      "      min_fraction: 1e-3 # note\r\n      max_iterations: 2e1\r\n",
      "---\nx-mine: &mine {min_fraction: .001, max_iterations: 7}\nextends: [cms-pf-hcal]\n"
      "nodes:\n  pf_clusters:\n    params:\n      <<: *mine\n      max_iterations: 20.0\n...\n",
      "{\"extends\": \"cms-pf-hcal\", \"shared\": {\"min_fraction\": \"1.0E-3\", "
      "\"max_iterations\": 20}}",
      "extends: cms-pf-hcal\nshared: {min_fraction: +0.001, max_iterations: 20, "
      "per_cell_thresholds: no}\n"
      "nodes:\n  pf_topo:\n    params:\n      # seed_et: 1\n"};
  for (int i = 0; i < COUNT_OF(spellings); i++) assert_string_equal(cuts_of(spellings[i]), clean);
}

TEST_CASE(faults_of_form_name_the_line_and_the_cause) {
  assert_file_refused("extends: demo\nshared:\n  min_hits: 3\n  min_hits: 4\n",
                      "bad.yaml:4|min_hits|twice|bad.yaml:3");
  assert_file_refused("extends: demo\nshared:\n\tmin_hits: 3\n", "bad.yaml:3|tabs");
  assert_file_refused("description: a\nextends:\u00a0demo\nshared: {}\n", "bad.yaml:|no-break");
  assert_file_refused("extends: demo\nshared: {min_hits: [3\n", "bad.yaml:3|not valid YAML");
  assert_file_refused("extends: demo\nnodes:\n  doublets:\n", "bad.yaml:3|doublets|no value");
  assert_file_refused("extends: demo\nshared:\n  z0_cut: 8,5\n", "bad.yaml:3|z0_cut|decimal point");
  assert_file_refused("extends: demo\nshared:\n  z0_cut: .nan\n", "bad.yaml:3|z0_cut|a number");
  assert_file_refused("extends: demo\n---\nextends: demo\n", "bad.yaml:3|second YAML document");
  assert_file_refused("extends: demo\ndescription: caf\xe9 au lait\n", "bad.yaml:2|UTF-8");
  assert_file_refused("# nothing\n", "bad.yaml|empty");
  assert_file_refused("- demo\n", "bad.yaml:1|expected a map");
  assert_file_refused("extend: demo\n", "bad.yaml:1|did you mean 'extends'");
  assert_file_refused("extends: cms-pixl\n", "bad.yaml:1|did you mean 'cms-pixel'");
}

TEST_CASE(monsters_are_refused_at_stated_limits) {
  const char *laughs = "x-0: &a0 [a, a, a, a, a, a, a, a, a]\n", *deep = "1";
  for (int i = 1; i < 12; i++)
    laughs = rf_text(test_pool, "%sx-%d: &a%d [*a%d, *a%d, *a%d, *a%d, *a%d]\n", laughs, i, i,
                     i - 1, i - 1, i - 1, i - 1, i - 1);
  for (int i = 0; i < 1000; i++) deep = rf_text(test_pool, "[%s]", deep);
  assert_file_refused(laughs, "limit of 100000 values");
  assert_file_refused(rf_text(test_pool, "x-deep: %s\n", deep), "limit of 32 levels");
  assert_file_refused("x-loop: &loop [*loop]\n", "bad.yaml:1|*loop");
  assert_file_refused(rf_text(test_pool, "#%2000000s\n", ""), "larger than the limit of 1 MB");
  write_file("other.yaml", "extends: bad.yaml\n");
  assert_file_refused("extends: other.yaml\n", "other.yaml:1|cycle");
  for (int i = 0; i < 8; i++)
    write_file(rf_text(test_pool, "%d.yaml", i),
               rf_text(test_pool, "extends: [%d.yaml, %d.yaml]\n", i + 1, i + 1));
  write_file("8.yaml", "description: the end\n");
  assert_refused("limit of 64 files", "check 0.yaml");
}

TEST_CASE(extends_merges_maps_and_replaces_lists_relative_to_the_file) {
  write_file("cuts/base.yaml", "extends: cms-pixel\nshared: {z0_cut: 9, chi2_coeff: [1, 2]}\n");
  write_file("cuts/mine.yaml",
             "extends: base.yaml\nshared: {z0_cut: {b1_b2: 7}, chi2_coeff: [3, 4]}\n");
  recoflow("run cuts/mine.yaml --simulate 1 --set doublets.z0_cut.b2_b3=5 -o out.db");
  static const char value[] = "SELECT value FROM cuts WHERE name = '%s' AND key = '%s'";
  assert_int_equal(sql_int("out.db", value, "z0_cut", "b1_b2"), 7);
  assert_int_equal(sql_int("out.db", value, "z0_cut", "b2_b3"), 5);
  assert_int_equal(sql_int("out.db", value, "z0_cut", "b3_b4"), 9);
  assert_string_equal(
      sql_text("out.db",
               "SELECT group_concat(0 + value = key + 3) FROM cuts WHERE name = 'chi2_coeff'"),
      "1,1");
}

TEST_CASE(the_resolved_yaml_of_every_pipeline_resolves_to_itself) {
  const RfNames names =
      rf_split_text(test_pool, shell("\"$RECOFLOW\" list | cut -d' ' -f1").out, "\n");
  assert_true(names.count >= 16);
  for (int i = 0; i < names.count; i++) {
    const char *resolved = recoflow("check %s", names.items[i]);
    assert_null(strstr(resolved, "extends:"));
    write_file("resolved.yaml", resolved);
    assert_string_equal(recoflow("check resolved.yaml"), resolved);
  }
  write_file("resolved.yaml",
             recoflow("check demo --set fishbone=null --set grow.seed_threshold=5"));
  assert_string_equal(
      output_hash("resolved.yaml --simulate 2"),
      output_hash("demo --simulate 2 --set fishbone=null --set grow.seed_threshold=5"));
}

typedef struct {
  RfPool *pool;
  const char *yaml;
} Mutant;

static void build_and_write(void *context) {
  const Mutant *mutant = context;
  const Registry *registry = builtin_caller(mutant->pool)->registry;
  const Graph *graph = graph_build(
      mutant->pool, registry, parse_yaml(mutant->pool, mutant->yaml, "mutant", true), (RfNames){0});
  graph_build(mutant->pool, registry,
              parse_yaml(mutant->pool,
                         yaml_text(mutant->pool, resolved_pipeline(mutant->pool, graph)), "again",
                         true),
              (RfNames){0});
}

static char *mutated(RfPool *pool, const char *yaml, unsigned *seed) {
  static const char *const junk[] = {
      "null", "{}", "[]", "&a ", "*a",          "<<: ", "-1",    "1e99", "0",
      ": ",   "\n", "  ", "\"",  "{a: {b: 1}}", "hits", "[[1]]", ".",    "''"};
  const size_t at = (size_t)rand_r(seed) % strlen(yaml);
  const char *rest = yaml + at + strcspn(yaml + at, ":\n");
  // Mostly a whole value is replaced, which gets past the parser to the graph.
  if (*rest == ':' && rand_r(seed) % 4)
    return rf_text(pool, "%.*s: %s%s", (int)(rest - yaml), yaml,
                   junk[rand_r(seed) % COUNT_OF(junk)], rest + 1 + strcspn(rest + 1, ",}\n"));
  return rf_text(pool, "%.*s%s%s", (int)at, yaml, junk[rand_r(seed) % COUNT_OF(junk)], rest);
}

TEST_CASE(seeded_mutations_build_or_are_refused_with_a_place) {
  const char *yaml = recoflow("check demo");
  const char *asked = getenv("RECOFLOW_FUZZ_ROUNDS");
  const int rounds = asked ? atoi(asked) : 400;
  unsigned seed = 1;
  int n_refused = 0;
  for (int i = 0; i < rounds; i++) {
    Mutant mutant = {rf_pool_new(test_pool), NULL};
    mutant.yaml = mutated(mutant.pool, yaml, &seed);
    RfFailure failure;
    if (!rf_attempt(build_and_write, &mutant, &failure)) {
      assert_int_equal(failure.status, RF_USAGE);
      assert_contains(failure.message, "mutant:");
      n_refused++;
    }
    rf_pool_free(mutant.pool);
  }
  assert_in_range(n_refused, rounds / 2, rounds - 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(other_spellings_give_the_same_cuts),
      TEST(faults_of_form_name_the_line_and_the_cause),
      TEST(monsters_are_refused_at_stated_limits),
      TEST(extends_merges_maps_and_replaces_lists_relative_to_the_file),
      TEST(the_resolved_yaml_of_every_pipeline_resolves_to_itself),
      TEST(seeded_mutations_build_or_are_refused_with_a_place)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
