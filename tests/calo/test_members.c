// Clusters that the user brings.
#include "tests/calo/grid.h"

#define RUN "run atlas-calo-moments -g grid -i in -o bad.db "

TEST_CASE(clusters_keep_their_numbers_and_rows_may_come_in_any_order) {
  write_rows("cells", "event,cell,energy", "0,251,500 0,252,-800 1,251,100 2,251,100");
  write_rows("members", "event,cluster,cell,weight",
             "0,70,252,0.5 2,1,251,2 0,-3,253,1 0,70,251,1 0,-3,252,0.5");
  run_on_grid("atlas-calo-moments --batch 3");
  assert_clusters("251: 251 252 | 252: 252 253 | 251: 251");
  assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(event || '/' || cluster || ' ' ||"
                                        " energy) FROM calo_clusters"),
                      "0/-3 -400.0,0/70 100.0,2/1 200.0");
  assert_int_equal(sql_int(GRID_DB, "SELECT count(*) FROM events WHERE status = 'done'"), 3);
}

TEST_CASE(the_seed_cell_may_be_given_in_either_form) {
  write_rows("cells", "cell,energy", "251,500 252,100");
  write_rows("members", "cluster,cell,seed_cell", "0,251,252 0,252,252");
  run_on_grid("atlas-calo-moments");
  assert_clusters("252: 251 252");
  write_rows("members", "cluster,cell,is_seed_cell", "0,251,0 0,252,1");
  run_on_grid("atlas-calo-moments");
  assert_clusters("252: 251 252");
}

TEST_CASE(links_and_noise_are_needed_only_if_a_moment_uses_them) {
  write_file("grid/cells.csv", "sampling,x,y,z,eta,phi\n2,1000,0,0,0,0\n2,1100,0,0,0,0\n");
  measure_cells("cell,energy", "0,100 1,100", "--set 'moments.moments=[center_x, second_lambda]'");
  assert_value("center_x", 1050);
  assert_value("second_lambda", 2500);
  assert_refused("significance|noise", RUN "--set moments.moments=significance");
  assert_refused("neighbours", RUN "--set moments.moments=isolation");
}

TEST_CASE(bad_members_are_named_with_their_place) {
  static const char *const cases[][3] = {
      {"cluster,cell", "0,5 0,600", "members.csv:3|cell 600"},
      {"cluster,cell", "0,5 1,5 0,5", "members.csv:4|cell 5|twice in cluster 0"},
      {"cluster,cell,weight", "0,5,-1", "members.csv:2|negative weight"},
      {"cluster,cell,seed_cell", "0,5,600", "members.csv:2|seed_cell 600"},
      {"cluster,cell,is_seed_cell", "0,5,1 0,6,1", "members.csv:3|two seed cells"},
  };
  write_grid((Grid){0});
  write_rows("cells", "cell,energy", "5,1");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_rows("members", cases[i][0], cases[i][1]);
    assert_refused(cases[i][2], RUN);
  }
}

TEST_CASE(cells_and_members_must_share_a_geometry) {
  write_grid((Grid){0});
  write_file("other/cells.csv", "sampling,x,y,z,eta,phi\n2,1000,0,0,0,0\n");
  write_rows("cells", "cell,energy", "5,1");
  write_rows("members", "cluster,cell", "0,0");
  assert_refused("different geometries", RUN "-g members=other");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(clusters_keep_their_numbers_and_rows_may_come_in_any_order),
      TEST(the_seed_cell_may_be_given_in_either_form),
      TEST(links_and_noise_are_needed_only_if_a_moment_uses_them),
      TEST(bad_members_are_named_with_their_place),
      TEST(cells_and_members_must_share_a_geometry),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
