// The scripts in examples/slurm, on a real Slurm.
#include <stdlib.h>

#include "tests/support/support.h"

enum { NO_SLURM = 77, EVENTS = 400 };

TEST_CASE(a_requeued_shard_resumes_and_the_merge_is_the_unsharded_run) {
  const char *run = rf_text(
      test_pool, "atlas-calo --simulate %d --backend cpu --threads 1 --storage none", EVENTS);
  const Outcome outcome = shell("tests=\"$RECOFLOW_SOURCE/tests/deployment\"; "
                                "\"$tests/with-slurm\" \"$tests/requeue-a-shard\" %s --label 'a b'",
                                run);
  if (outcome.status == NO_SLURM) skip();
  if (outcome.status != 0) fail_msg("%s", outcome.err);

  assert_in_range(strtol(outcome.out, NULL, 10), 1, EVENTS / 2 - 1);
  assert_int_equal(sql_int("merged.shards/0-of-2.db", "SELECT count(*) FROM runs"), 1);
  assert_string_equal(sql_text("merged.shards/0-of-2.db", "SELECT label FROM runs"), "a b");
  assert_int_equal(sql_int("merged.db", "SELECT count(*) FROM shards WHERE status = 'done'"), 2);
  assert_int_equal(sql_int("merged.db", "SELECT count(*) FROM events"), EVENTS);
  assert_string_equal(sql_text("merged.db", "SELECT output_hash FROM runs"),
                      output_hash("%s", run));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_requeued_shard_resumes_and_the_merge_is_the_unsharded_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
