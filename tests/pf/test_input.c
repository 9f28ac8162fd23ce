// Bad hits, geometry and thresholds are refused with the place and the cause.
#include "tests/pf/grid.h"

#define RUN "run " ON_GRID " -o " DB

static void write_good_input(void) {
  write_grid((Grid){.columns = 3, .rows = 1});
  write_hits("0,0,2,0\n0,1,1,0\n");
}

static void assert_table_refused(const char *path, const char *content, const char *pieces,
                                 const char *options) {
  write_good_input();
  write_file(path, content);
  assert_refused(rf_text(test_pool, "%s|%s", path, pieces), RUN " %s", options);
}

TEST_CASE(bad_hits) {
  static const char *const cases[][2] = {
      {"0,0,1\n0,3,1\n", ":3|cell 3 is not in the geometry"},
      {"0,-1,1\n", ":2|cell -1 is not in the geometry"},
      {"7,1,1\n7,2,1\n7,1,0.01\n", ":4|event 7|cell 1 is repeated"},
      {"0,1,nan\n", ":2|energy"},
      {"0,1,1e30\n", ":2|energy 1e+30 of cell 1"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_table_refused("hits/rechits.csv",
                         rf_text(test_pool, "event,cell,energy\n%s", cases[i][0]), cases[i][1],
                         "--batch 2");
}

TEST_CASE(bad_cells) {
  static const char *const cases[][2] = {
      {"0,1,2,1,1,1\n0,1,2,1,1,1\n", ":3|cell 0"},
      {"0,2,1,1,1,1\n", ":2|detector 2 and depth 1|pf_layers"},
      {"0,1,2,1e9,1,1\n", ":2|coordinate"},
      {"", "no cells"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_table_refused("grid/cells.csv",
                         rf_text(test_pool, "cell,detector,depth,x,y,z\n%s", cases[i][0]),
                         cases[i][1], "");
}

TEST_CASE(bad_neighbours) {
  static const char *const cases[][2] = {
      {"cell,neighbour,kind\n0,3,0\n", ":2|neighbour 3 is not in the geometry"},
      {"cell,offset,kind\n0,1,0\n1,-2,1\n", ":3|neighbour -1 is not"},
      {"cell,neighbour,kind\n5,0,0\n", ":2|cell 5 is not in the geometry"},
      {"cell,neighbour,kind\n1,1,0\n", ":2|its own neighbour"},
      {"cell,neighbour,kind\n0,1,8\n", ":2|kind 8"},
      {"cell,kind\n0,1\n", "'neighbour'|'offset'"},
      {"cell,neighbour,kind\n0,1,0\n", "cell 0 lists 1, which does not list it"},
      {"cell,neighbour,kind\n0,1,0\n0,2,0\n1,0,1\n2,0,1\n", "cell 0 has two neighbours of kind 0"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_table_refused("grid/neighbours.csv", cases[i][0], cases[i][1], "");
}

TEST_CASE(links_may_be_offsets_in_any_order_and_repeated) {
  write_good_input();
  const char *hash = output_hash(ON_GRID);
  write_file("grid/neighbours.csv",
             "kind,offset,cell\n1,-1,2\n0,1,0\n1,-1,1\n0,1,1\n4,1,0\n0,1,0\n");
  assert_string_equal(output_hash(ON_GRID), hash);
}

TEST_CASE(bad_thresholds_in_a_table) {
  static const char *const cases[][2] = {
      {"cell,rechit_threshold\n1,0\n", ":2|cell 1 has rechit_threshold 0"},
      {"cell,rechit_threshold\n0,0.2\n2,0.5\n", ":3|cell 2 has seed_energy 0.275"},
      {"cell,threshold\n1,2\n", "none of the columns rechit_threshold"},
      {"cell,position_scale\n1,0.3\n", ":2|cell 1 has position_scale 0.3"},
      {"cell,seed_et\n3,1\n", ":2|cell 3 is not in the geometry"},
      {"cell,seed_et\n1,1\n1,2\n", ":3|cell 1 is repeated"},
  };
  const char *option = "--set rechits.per_cell_thresholds=true";
  write_good_input();
  assert_refused("per_cell_thresholds|no table 'thresholds'", RUN " %s", option);
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_table_refused("grid/thresholds.csv", cases[i][0], cases[i][1], option);
}

TEST_CASE(bad_parameters) {
  static const char *const cases[][2] = {
      {"rechits.rechit_threshold.hb1=0", "rechit_threshold"},
      {"rechits.rechit_threshold.hb9=1", "hb9"},
      {"rechits.rechit_threshold.hb2=0.3", "seed_energy|hb2|below rechit_threshold"},
      {"pf_clusters.position_scale=0.15", "position_scale|hb1"},
      {"shared.pf_layers.hb2.depth=1", "hb1 and hb2"},
      {"pf_validation.shower_eta_bins=[0,2,1]", "shower_eta_bins|1 follows 2"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_refused(cases[i][1], "check cms-pf-hcal --set '%s'", cases[i][0]);
}

TEST_CASE(the_depth_correction_needs_unit_axes) {
  const char *option = "--set pf_clusters.depth_correction=true";
  write_good_input();
  assert_refused("cells.csv|axis_x", RUN " %s", option);
  assert_table_refused("grid/cells.csv",
                       "cell,detector,depth,x,y,z,axis_x,axis_y,axis_z\n0,1,2,9,0,0,1,0,0\n"
                       "1,1,2,9,1,0,0,2,0\n2,1,2,9,2,0,1,0,0\n",
                       ":3|axis of cell 1 has length 2", option);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(bad_hits),
      TEST(bad_cells),
      TEST(bad_neighbours),
      TEST(links_may_be_offsets_in_any_order_and_repeated),
      TEST(bad_thresholds_in_a_table),
      TEST(bad_parameters),
      TEST(the_depth_correction_needs_unit_axes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
