// The program describes itself: its help, its JSON schema and the generated module reference.
#include "tests/support/support.h"

TEST_CASE(the_module_reference_is_up_to_date) {
  const Outcome outcome = shell(
      "\"$RECOFLOW\" modules --format markdown | diff - \"$RECOFLOW_SOURCE/docs/modules.md\"");
  if (outcome.status != 0)
    fail_msg("run `recoflow modules --format markdown > docs/modules.md`\n%s", outcome.out);
}

TEST_CASE(every_command_has_help) {
  const RfNames commands = rf_split_text(
      test_pool, shell("\"$RECOFLOW\" --help | awk '/^  [a-z]/ {print $1}'").out, "\n");
  assert_true(commands.count >= 16);
  for (int i = 0; i < commands.count; i++)
    assert_contains(recoflow("%s --help", commands.items[i]),
                    rf_text(test_pool, "Usage: recoflow %s", commands.items[i]));
  assert_contains(recoflow("modules doublets"), "z0_cut");
}

TEST_CASE(the_json_schema_passes_every_pipeline_and_catches_a_typo) {
  if (shell("python3 -c 'import jsonschema, yaml'").status != 0) skip();
  write_file("schema.json", recoflow("modules --format json-schema"));
  write_file("validate.py",
             "import json, sys, jsonschema, yaml\n"
             "validator = jsonschema.Draft7Validator(json.load(open('schema.json')))\n"
             "validator.check_schema(validator.schema)\n"
             "for path in sys.argv[1:]:\n"
             "    validator.validate(yaml.safe_load(open(path)))\n");
  write_file("resolved.yaml", recoflow("check demo"));
  const Outcome shipped = shell("find \"$RECOFLOW_SOURCE/configs\" -name '*.yaml' -exec python3 "
                                "validate.py resolved.yaml {} +");
  if (shipped.status != 0) fail_msg("%s", shipped.err);
  write_file("typo.yaml", "extends: cms-pixel\nnodes: {doublets: {params: {z0cut: 8}}}\n");
  assert_contains(shell("python3 validate.py typo.yaml").err, "'z0cut' was unexpected");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_module_reference_is_up_to_date), TEST(every_command_has_help),
      TEST(the_json_schema_passes_every_pipeline_and_catches_a_typo)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
