// What release 0.1.0 gave, printed and wrote. The files beside this one were made by that release.
// A hash may change only where the old result was wrong, in a commit that says so.
#include <stdlib.h>

#include "engine/base/system.h"
#include "tests/support/support.h"

static const char *released(const char *name) {
  return rf_text(test_pool, "%s/tests/released/%s", getenv("RECOFLOW_SOURCE"), name);
}

// Each line is a hash, a pipeline and options. `spelling` makes the pipeline's argument of its
// name.
static void check_hashes(const char *list, const char *spelling) {
  const RfNames lines =
      rf_split_text(test_pool, read_text_file(test_pool, released(list), 1 << 20), "\n");
  assert_true(lines.count > 0);
  for (int i = 0; i < lines.count; i++) {
    const RfNames words = rf_split_text(test_pool, lines.items[i], " ");
    const char *options =
        rf_join_names(test_pool, (RfNames){words.count - 2, words.items + 2}, " ");
    const char *hash = output_hash("%s %s", rf_text(test_pool, spelling, words.items[1]), options);
    if (!rf_same_text(hash, words.items[0])) fail_msg("%s is now %s", lines.items[i], hash);
  }
}

TEST_CASE(named_pipelines_keep_their_hashes_on_simulated_events) {
  check_hashes("simulated.txt", "%s");
}

TEST_CASE(named_pipelines_keep_their_hashes_on_the_reference_events) {
  need_reference_data();
  check_hashes("reference.txt", "%s");
}

TEST_CASE(resolved_yaml_keeps_its_hashes) {
  check_hashes("simulated.txt", "\"$RECOFLOW_SOURCE\"/tests/released/yaml/%s.yaml");
  recoflow("check '%s'", released("yaml/atlas-calo-moments.yaml"));
}

TEST_CASE(released_databases_and_commands_give_the_same_text) {
  const Outcome outcome =
      shell("'%s' | diff '%s' -", released("commands"), released("commands.txt"));
  if (outcome.status != 0) fail_msg("%s%s", outcome.out, outcome.err);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(named_pipelines_keep_their_hashes_on_simulated_events),
      TEST(named_pipelines_keep_their_hashes_on_the_reference_events),
      TEST(resolved_yaml_keeps_its_hashes),
      TEST(released_databases_and_commands_give_the_same_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
