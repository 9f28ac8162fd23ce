// The modules of both calorimeter chains have no privilege over a plug-in's.
#include "tests/calo/grid.h"

#define PLUGIN " --plugin ./copies.so"

// The copy of the module NAME is called my_NAME.
static void build_plugin(void) {
  write_file("build.sh",
             "set -e\n"
             "cp -r \"$RECOFLOW_SOURCE\"/modules .\n"
             "sed -i '/^const RfModule/{n;s/\"/\"my_/}' modules/calo/*.c modules/pf/*.c\n"
             "top=$RECOFLOW_SOURCE\n"
             "cc -shared -fPIC -fvisibility=hidden -std=c11 -D_GNU_SOURCE -ffp-contract=off \\\n"
             "  -I\"$top\" -I\"$top\"/include -o copies.so \"$top\"/tests/calo/plugin.c \\\n"
             "  modules/calo/*.c modules/pf/*.c modules/cells/*.c \\\n"
             "  modules/simulation/calorimeter/*.c \"$top\"/kernels/calo/*.c \\\n"
             "  \"$top\"/kernels/pf/*.c \"$top\"/kernels/cells/*.c -lm\n");
  const Outcome outcome = shell("sh build.sh");
  if (outcome.status != 0) fail_msg("%s", outcome.err);
}

// One at a time, so that each copy meets built-in modules on both sides.
static void check_copies(const char *pipeline, const char *options, const char *nodes) {
  const char *expected = output_hash("%s %s", pipeline, options);
  const RfNames names = rf_split_text(test_pool, nodes, " ");
  for (int i = 0; i < names.count; i++) {
    write_file("copy.yaml", rf_text(test_pool, "extends: %s\nnodes: {%s: {module: my_%s}}\n",
                                    pipeline, names.items[i], names.items[i]));
    assert_string_equal(output_hash("copy.yaml %s" PLUGIN, options), expected);
  }
}

static void check_added_column(void) {
  write_file("depth.yaml", "extends: atlas-calo\n"
                           "nodes: {depth: {inputs: {clusters: moments}}}\n"
                           "store: [depth]\n");
  write_rows("cells", "cell,energy", "255,900 355,300");
  run_on_grid("depth.yaml --backend cpu" PLUGIN);
  assert_value("mean_x", 1625);
}

TEST_CASE(a_plugin_adds_a_column_to_clusters_and_stands_in_for_any_module) {
  build_plugin();
  check_added_column();
  write_rows("members", "cluster,cell", "7,255 7,355");
  check_copies("atlas-calo-moments", "-g grid -i in --backend cpu", "members kinematics");
  check_copies("atlas-calo", "--simulate 2 --backend cpu", "cells grow split moments");
  check_copies("cms-pf-hcal", "--simulate 2 --backend cpu",
               "rechits pf_topo pf_clusters multi_depth");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_plugin_adds_a_column_to_clusters_and_stands_in_for_any_module),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
