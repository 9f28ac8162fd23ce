// A plug-in can do all that a built-in module can, and add columns to any table.
#include <string.h>

#include "tests/plugins/building.h"

#define SCALE "\"$RECOFLOW_SOURCE/tests/plugins/scale.c\""

static const char scaling[] =
    "extends: cms-pixel\n"
    "nodes:\n"
    "  far: {module: factor, inputs: {rows: vertices.vertices}, params: {factor: 8}}\n"
    "  near: {module: factor, inputs: {rows: far}, params: {factor: 2}}\n"
    "  first: {module: scale, inputs: {rows: near}, params: {from: z, names: [z2]}}\n"
    "  second: {module: scale, inputs: {rows: first}, params: {from: z2, names: [z4]}}\n"
    "  beside: {module: scale, inputs: {rows: hits}, params: {from: r, names: [same_r]}}\n"
    "store: [vertices.vertices, second, {table: beside, columns: [r, same_r]}]\n";

static int build_scale(void **state) {
  const int status = enter_installed(state);
  build_plugin("scale.so", SCALE);
  write_file("scale.yaml", scaling);
  return status;
}

TEST_CASE(any_table_takes_columns_and_constants_come_from_the_nearest_node) {
  const Outcome outcome =
      shell("\"$RECOFLOW\" run scale.yaml --plugin scale.so " FEW_EVENTS " -o scale.db");
  assert_failed(outcome, RF_OK, "near: making the factor");
  assert_null(strstr(outcome.err, "far: making"));
  assert_null(strstr(strstr(outcome.err, "making") + 1, "making"));
  const int64_t n_vertices =
      sql_int("scale.db", "SELECT count(*) FROM vertices WHERE node = 'vertices' AND z4 IS NULL");
  assert_true(n_vertices >= 4);
  assert_int_equal(
      sql_int("scale.db",
              "SELECT count(*) FROM vertices WHERE node = 'second' AND z2 = 2 * z AND z4 = 4 * z"),
      n_vertices);
  assert_int_equal(sql_int("scale.db", "SELECT min(same_r = r) FROM hits"), 1);
}

TEST_CASE(names_from_yaml_are_checked) {
  const char *check = "check scale.yaml --plugin scale.so --set 'second.%s'";
  assert_refused("second: first.vertices has no column z3", check, "from=z3");
  assert_refused("'vertex' to vertices|for its own use", check, "names=[vertex]");
  assert_refused("'z2' to vertices|already", check, "names=[z2]");
  assert_refused("'a b' to vertices|use a letter", check, "names=[a b]");
  RfNames many = {0};
  for (int i = 0; i < 128 - 6; i++) rf_add_name(test_pool, &many, rf_text(test_pool, "c%d", i));
  const char *names = rf_join_names(test_pool, many, ",");
  recoflow("run scale.yaml --plugin scale.so " FEW_EVENTS " --set 'second.names=[%s]' -o wide.db",
           names);
  assert_int_equal(
      sql_int("wide.db", "SELECT min(c121 = 4 * z) FROM vertices WHERE node = 'second'"), 1);
  assert_refused("'last' to vertices|at most 128 columns", check,
                 rf_text(test_pool, "names=[%s,last]", names));
}

TEST_CASE(a_constant_of_another_size_is_refused) {
  build_plugin("other.so", "-DOTHER_FACTOR " SCALE);
  assert_failed(
      shell("\"$RECOFLOW\" check scale.yaml --plugin other.so"), RF_FAILED,
      "first (module scale): its type Factor has 8 bytes, but that which near publishes has 4");
}

TEST_CASE(a_renamed_copy_of_phi_bins_gives_the_same_tracks) {
  assert_int_equal(shell("copy() { sed 's|kernels/tracking/||; s|\"phi_bins\",|\"my_bins\",|' "
                         "\"$RECOFLOW_SOURCE/$1\"; }\n"
                         "copy kernels/tracking/phi_bins.h >phi_bins.h &&"
                         " copy kernels/tracking/phi_bins_cpu.c >bins_kernel.c &&"
                         " copy modules/tracking/phi_bins.c >bins.c && cat >>bins.c <<END\n"
                         "#include <recoflow/plugin.h>\n"
                         "RF_PLUGIN(\"bins\", \"1\", &phi_bins_module)\n"
                         "END")
                       .status,
                   0);
  build_plugin("bins.so", "bins.c bins_kernel.c");
  assert_null(strstr(shell("nm -D bins.so").out, "bin_hits"));
  write_file("bins.yaml", "extends: cms-pixel\nnodes: {phi_bins: {module: my_bins}}\n");
  const char *hash =
      output_hash("bins.yaml --plugin bins.so " FEW_EVENTS " --set phi_bins.phi_bins=64");
  assert_string_equal(hash, output_hash("cms-pixel " FEW_EVENTS " --set phi_bins.phi_bins=64"));
  recoflow("run bins.yaml --plugin bins.so " FEW_EVENTS " -o bins.db");
  assert_string_equal(sql_text("bins.db", "SELECT module FROM nodes WHERE node = 'phi_bins'"),
                      "my_bins");
  assert_true(sql_int("bins.db", "SELECT count(*) FROM tracks") > 50);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_table_takes_columns_and_constants_come_from_the_nearest_node),
      cmocka_unit_test(names_from_yaml_are_checked),
      cmocka_unit_test(a_constant_of_another_size_is_refused),
      cmocka_unit_test(a_renamed_copy_of_phi_bins_gives_the_same_tracks)};
  return cmocka_run_group_tests(tests, build_scale, leave_scratch);
}
