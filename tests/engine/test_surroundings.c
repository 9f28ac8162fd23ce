// The program on other people's machines: their drivers, limits, shells and terminals.
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

#include "engine/base/allowance.h"

#define RUN "\"$RECOFLOW\" run cms-pf-hcal --simulate 2 -o a.db"

TEST_CASE(a_run_that_falls_back_to_the_cpu_says_why) {
  // A driver with none of the functions that CUDA needs, like one that is far too old.
  assert_int_equal(shell("cc -shared -x c /dev/null -o libcuda.so.1").status, 0);
  const char *const runs[] = {"LD_LIBRARY_PATH=\"$PWD:$LD_LIBRARY_PATH\" " RUN,
                              "CUDA_VISIBLE_DEVICES= " RUN " --device 0"};
  for (int i = 0; i < COUNT_OF(runs); i++) {
    const Outcome outcome = shell("%s", runs[i]);
    assert_int_equal(outcome.status, RF_OK);
    assert_contains(outcome.err, "warning: cannot use GPU 0: ");
    assert_contains(outcome.out, "cpu back end");
    assert_string_equal(shell("%s --backend cpu", runs[i]).err, "");
  }
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM warnings WHERE message LIKE '%%GPU 0%%'"),
                   2);
}

static Limits limits_of(const char *membership) {
  write_file("membership", membership);
  return cgroup_limits("membership", "groups");
}

TEST_CASE(the_tightest_control_group_counts) {
  write_file("groups/job/cpu.max", "250000 100000\n");
  write_file("groups/job/memory.max", "8000000000\n");
  write_file("groups/job/step/cpu.max", "max 100000\n");
  write_file("groups/job/step/memory.max", "max\n");
  write_file("groups/job/step/memory.high", "6000000000\n");
  assert_near(limits_of("0::/job/step\n").cores, 2.5, 0);
  assert_near(limits_of("0::/job/step\n").bytes, 6e9, 0);
  assert_near(limits_of("0::/job\n").bytes, 8e9, 0);
  assert_true(isinf(limits_of("0::/\n").cores) && isinf(limits_of("").bytes));
}

// As in Docker, the path is the host's, and the container's group is at the top of each mount.
TEST_CASE(control_groups_of_version_1_count_too) {
  write_file("groups/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write_file("groups/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write_file("groups/cpu,cpuacct/docker/cpu.cfs_quota_us", "-1\n");
  write_file("groups/cpu,cpuacct/docker/cpu.cfs_period_us", "100000\n");
  write_file("groups/memory/memory.limit_in_bytes", "1073741824\n");
  const Limits limits = limits_of("4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n0::/\n");
  assert_near(limits.cores, 0.5, 0);
  assert_near(limits.bytes, 1 << 30, 0);
}

TEST_CASE(defaults_obey_a_batch_job_and_options_overrule_it) {
  assert_contains(shell("SLURM_CPUS_PER_TASK=1 " RUN " --backend cpu").out, ", 1 thread\n");
  assert_contains(shell("OMP_NUM_THREADS=1 " RUN " --backend cpu").out, ", 1 thread\n");
  assert_contains(shell("OMP_NUM_THREADS=1 " RUN " --backend cpu --threads 3").out,
                  ", 3 threads\n");
  const Outcome starved =
      shell("SLURM_MEM_PER_NODE=1 \"$RECOFLOW\" run cms-pixel --simulate 1 --backend cpu -o a.db");
  assert_int_equal(starved.status, RF_FAILED_EVENTS);
  assert_contains(sql_text("a.db", "SELECT message FROM events WHERE status = 'failed'"), "memory");
}

TEST_CASE(options_may_follow_arguments_in_a_strict_shell) {
  assert_contains(shell("POSIXLY_CORRECT=1 " RUN).out, "2 simulated events");
}

// The lines that a terminal of that width would show, one after the other.
static const char *in_terminal(int width, const char *command) {
  write_file("command", rf_text(test_pool, "stty cols %d; %s\n", width, command));
  const Outcome outcome =
      shell("script -qec 'sh command' /dev/null </dev/null | tr '\\r' '\\n' | sed 's/\\x1b\\[K//'");
  const RfNames lines = rf_split_text(test_pool, outcome.out, "\n");
  for (int i = 0; i < lines.count; i++)
    if ((int)strlen(lines.items[i]) > width) fail_msg("too wide: %s", lines.items[i]);
  return rf_join_names(test_pool, lines, "\n");
}

TEST_CASE(tables_fit_the_terminal_and_lose_nothing) {
  assert_int_equal(shell(RUN).status, 0);
  const char *query =
      "\"$RECOFLOW\" query a.db \"SELECT 1 AS n, 'the cell 17 is not in the geometry' AS message, "
      "1234567890 AS a, 9876543210 AS b\"";
  assert_string_equal(in_terminal(32, query), "n  message                     a\n"
                                              "1  the cell 17 is     1234567890\n"
                                              "   not in the\n"
                                              "   geometry\n"
                                              "         b\n"
                                              "9876543210");
  assert_contains(shell("COLUMNS=32 %s", query).out,
                  "is not in the geometry  1234567890  9876543210\n");
  assert_contains(in_terminal(50, "\"$RECOFLOW\" list"), "cms-pf-hcal");
  assert_contains(in_terminal(40, "\"$RECOFLOW\" query a.db runs"), "output_hash");
}

TEST_CASE(the_progress_bar_fits_the_terminal) {
  need_full_speed();
  const char *run =
      "\"$RECOFLOW\" run cms-pixel --simulate 24 --backend cpu --threads 1 -o a.db >summary";
  assert_contains(in_terminal(50, run), "-] ");
  assert_contains(in_terminal(20, run), "/24 events");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(a_run_that_falls_back_to_the_cpu_says_why),
                                     TEST(the_tightest_control_group_counts),
                                     TEST(control_groups_of_version_1_count_too),
                                     TEST(defaults_obey_a_batch_job_and_options_overrule_it),
                                     TEST(options_may_follow_arguments_in_a_strict_shell),
                                     TEST(tables_fit_the_terminal_and_lose_nothing),
                                     TEST(the_progress_bar_fits_the_terminal)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
