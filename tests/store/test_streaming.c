// Events stream from their files to the database.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

// A sanitizer would keep freed memory.
static long peak_kilobytes(const char *arguments) {
  const char *line = rf_text(
      test_pool, "ASAN_OPTIONS=quarantine_size_mb=0 exec \"$RECOFLOW\" %s >/dev/null", arguments);
  const pid_t child = fork();
  assert_true(child >= 0);
  if (!child) _exit(execl("/bin/sh", "sh", "-c", line, NULL));
  int status;
  struct rusage usage;
  assert_int_equal(wait4(child, &status, 0, &usage), child);
  assert_int_equal(status, 0);
  return usage.ru_maxrss;
}

TEST_CASE(memory_does_not_grow_with_input_or_output) {
  write_file("copy.yaml", "extends: detectors/cms-phase1\nnodes: {hits: {}}\nstore: [hits]\n");
  recoflow("export cms-pixel --simulate 4 --format npz -o one");
  succeed("for i in $(seq 60); do mkdir $i; ln one/hits.npz $i; done");
  const char *run = "run copy.yaml -g one/geometry --renumber --storage packed --backend cpu"
                    " --threads 1 -o %s.db -i $(seq %d)";
  const long few = peak_kilobytes(rf_text(test_pool, run, "few", 10));
  const long many = peak_kilobytes(rf_text(test_pool, run, "many", 60));
  assert_true(sql_int("many.db", "SELECT sum(length(data)) FROM packed_blocks") > 100000000);
  assert_in_range(many, 0, few + 20000);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(memory_does_not_grow_with_input_or_output)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
