// Bash completion, which reads the program's help and listings.
#include "tests/support/support.h"

// What bash offers for the last of these words, one on each line.
static const char *complete(const char *words) {
  write_file("complete", "source \"$RECOFLOW_SOURCE/packaging/completion.bash\"\n"
                         "COMP_WORDS=(\"$RECOFLOW\" \"$@\") COMP_CWORD=$#\n"
                         "_recoflow \"$RECOFLOW\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
                         "printf '%s\\n' \"${COMPREPLY[@]}\"\n");
  const Outcome outcome = shell("bash complete %s", words);
  assert_string_equal(outcome.err, "");
  return outcome.out;
}

TEST_CASE(commands_options_and_choices_are_completed) {
  assert_string_equal(complete("mer"), "merge\n");
  assert_string_equal(complete("merge --part"), "--partial\n");
  assert_string_equal(complete("run demo --res"), "--resume\n");
  assert_string_equal(complete("run demo --backend ''"), "auto\ncpu\ncuda\n");
  assert_string_equal(complete("run demo -i ''"), "\n");
}

TEST_CASE(pipelines_are_completed_by_name_and_by_file) {
  write_file("atlas-calo-own.yaml", "");
  write_file("atlas-calo-other.db", "");
  assert_string_equal(complete("bench atlas-calo-o"), "atlas-calo-offline\natlas-calo-own.yaml\n");
}

TEST_CASE(file_names_are_not_run) {
  write_file("$(touch ran).yaml", "");
  assert_contains(complete("run ''"), "$(touch ran).yaml\n");
  assert_int_not_equal(shell("test -e ran").status, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(commands_options_and_choices_are_completed),
                                     TEST(pipelines_are_completed_by_name_and_by_file),
                                     TEST(file_names_are_not_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
