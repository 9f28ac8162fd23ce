// Splitting, on the grid of grid.h. Most cases are a line of cells, whose maxima need no
// neighbours.
#include <math.h>

#include "tests/calo/grid.h"

#define PLAIN "cell,energy"
#define LINE "--set split.min_neighbours=0 "

static double weight_in(int seed_cell, int cell) {
  return sql_real(GRID_DB,
                  "SELECT weight FROM calo_cells JOIN calo_clusters USING (event, cluster)"
                  " WHERE seed_cell = %d AND cell = %d",
                  seed_cell, cell);
}

TEST_CASE(a_border_cell_is_shared_by_energy_and_distance) {
  split_cells(PLAIN, "251,3000 252,1000 253,300 254,400 255,1600", LINE);
  assert_clusters("251: 251 252 253 | 255: 253 254 255");
  // The centroids are 87.5 and 90 mm away.
  const double share = 4000 / (4000 + exp((87.5 - 90) / 50) * 2000);
  assert_near(weight_in(251, 253), share, 1e-6);
  assert_near(weight_in(255, 253), 1 - share, 1e-6);
  assert_value("energy", 4000 + 300 * share);
  assert_value("sum(energy)", 6300);
  assert_int_equal(counter("split", "maxima"), 2);
  assert_int_equal(counter("split", "shared_cells"), 1);
}

TEST_CASE(a_tiny_weight_keeps_its_precision) {
  split_cells(PLAIN, "251,1e9 252,1e6 253,300 254,300 255,600",
              LINE "--set split.shower_scale=0.1");
  const double pull = 900 * exp(10), tiny = pull / (1.001e9 + pull);
  assert_near(weight_in(255, 253) / tiny, 1, 1e-6);
  split_cells(PLAIN, "251,1e15 252,300 253,1000", LINE);
  assert_near(weight_in(253, 252) * 1e12, 1, 1e-6);
}

TEST_CASE(without_sharing_the_claimant_of_most_energy_wins) {
  const char *options = LINE "--set split.share_border_cells=false";
  split_cells(PLAIN, "251,9000 252,300 253,250 254,400 255,600", options);
  assert_clusters("251: 251 252 | 255: 253 254 255");
  split_cells(PLAIN, "251,9000 252,300 253,250 254,300 255,600", options);
  assert_clusters("251: 251 252 | 255: 253 254 255");
  split_cells(PLAIN, "251,600 252,300 253,250 254,-400 255,9000", options);
  assert_clusters("251: 251 252 253 | 255: 254 255");
}

TEST_CASE(a_third_part_gets_nothing_of_a_border_cell) {
  split_cells(PLAIN, "255,300 244,900 246,700 265,800", LINE);
  assert_clusters("244: 244 255 | 246: 246 | 265: 255 265");
}

TEST_CASE(border_cells_are_walls_and_pass_their_pair_on) {
  split_cells(PLAIN, "251,900 252,300 253,800 352,300 452,300 552,50", LINE);
  assert_clusters("251: 251 252 352 452 552 | 253: 252 253 352 452 552");
  assert_int_equal(counter("split", "shared_cells"), 4);
}

TEST_CASE(the_border_cell_of_lowest_level_passes_its_pair_on) {
  // 201 is a border cell of level 1, 212 a hotter one of level 2, and both lead to 230.
  write_grid((Grid){.more_links = "200,201,1 202,201,0 210,211,1 211,212,1 214,213,0 213,212,0 "
                                  "201,230,3 212,230,3",
                    .only_more_links = true});
  split_cells(PLAIN, "200,900 201,210 202,900 210,900 211,300 212,390 213,300 214,900 230,300",
              LINE);
  assert_clusters("200: 200 201 230 | 202: 201 202 230 | 210: 210 211 212 | 214: 212 213 214");
}

TEST_CASE(a_maximum_needs_energy_and_neighbours) {
  const char *cells = "244,10 245,10 246,10 254,10 255,500 256,300 257,900 248,10 268,10";
  split_cells(PLAIN, cells, "");
  assert_int_equal(counter("split", "maxima"), 2);
  split_cells(PLAIN, cells, "--set split.min_energy=500.01");
  assert_int_equal(counter("split", "maxima"), 1);
  split_cells(PLAIN, cells, "--set split.min_neighbours=5");
  assert_clusters("255: 244 245 246 248 254 255 256 257 268");
  assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(cut || ' ' || tested || '>' || passed)"
                                        " FROM cutflow WHERE key = 'primary'"),
                      "min_energy 9>2,local_maximum 2>2,min_neighbours 2>1,overlap 1>1");
}

TEST_CASE(equal_neighbours_cancel_each_other) {
  split_cells(PLAIN, "251,900 252,900 253,300 254,600", LINE);
  assert_clusters("254: 251 252 253 254");
  split_cells(PLAIN, "251,900 252,900", LINE);
  assert_clusters("252: 251 252");
  assert_int_equal(counter("split", "maxima"), 0);
}

TEST_CASE(negative_cells_are_maxima_only_with_abs_energy) {
  const char *cells = "251,-900 252,300 253,600";
  split_cells(PLAIN, cells, LINE);
  assert_clusters("251: 251 252 | 253: 252 253");
  assert_near(weight_in(251, 252), 0.6, 1e-6);
  split_cells(PLAIN, cells, LINE "--set split.abs_energy=false");
  assert_clusters("253: 251 252 253");
}

TEST_CASE(a_part_without_positive_energy_counts_as_one_mev) {
  split_cells(PLAIN, "250,-600 251,600 252,300 253,999",
              LINE "--set split.abs_energy=false --set split.shower_scale=1e9");
  assert_near(weight_in(251, 252), 0.001, 1e-8);
}

TEST_CASE(a_primary_maximum_ignores_secondary_neighbours) {
  split_cells(PLAIN, "255,600 155,9000 55,20000", LINE);
  assert_clusters("255: 55 155 255");
}

TEST_CASE(a_secondary_maximum_yields_to_one_before_or_behind_it_in_any_cluster) {
  // 151 and 157 are in one cluster, and the cell straight behind 151 is absent.
  const char *line = "151,900 152,300 153,300 154,300 155,300 156,300 157,800";
  const char *split = "151: 151 152 153 154 | 157: 154 155 156 157";
  const char *whole = "157: 151 152 153 154 155 156 157";
  split_cells(PLAIN, line, LINE);
  assert_clusters(split);
  split_cells(PLAIN, rf_text(test_pool, "%s 351,500", line), LINE);
  assert_contains(clusters_found(), whole);
  split_cells(PLAIN, rf_text(test_pool, "%s 451,900", line), LINE);
  assert_contains(clusters_found(), whole);
  split_cells(PLAIN, rf_text(test_pool, "%s 451,-9000", line), LINE);
  assert_contains(clusters_found(), split);
  assert_int_equal(counter("split", "maxima"), 2);
  split_cells(PLAIN, rf_text(test_pool, "%s 451,9000", line), LINE "--set split.neighbours=all3D");
  assert_contains(clusters_found(), split);
}

TEST_CASE(a_secondary_that_yields_still_excludes_others) {
  // 100 lies before 400, and 110 too, but not before or behind each other.
  write_grid(
      (Grid){.more_links = "100,400,11 400,100,10 110,400,11 400,110,10", .only_more_links = true});
  split_cells(PLAIN, "100,900 400,800 110,700",
              LINE "--set grow.neighbours=all2D --set split.neighbours=super3D");
  assert_int_equal(counter("split", "maxima"), 1);
}

TEST_CASE(cells_that_no_maximum_reaches_form_one_rest_cluster) {
  split_cells(PLAIN, "255,900 256,300 155,300 355,300 356,50", LINE "--set split.neighbours=all2D");
  assert_clusters("255: 255 256 | 356: 155 355 356");
  assert_int_equal(counter("split", "rest_clusters"), 1);
  split_cells(PLAIN, "155,900 55,300 56,50",
              LINE "--set grow.restrict_ps=false --set split.restrict_ps=true");
  assert_clusters("56: 56 | 155: 55 155");
}

TEST_CASE(a_lone_maximum_does_not_go_up_a_one_way_link) {
  write_grid((Grid){.more_links = "200,210,3", .only_more_links = true});
  split_cells(PLAIN, "200,450 210,900", LINE);
  assert_clusters("200: 200 | 210: 210");
}

TEST_CASE(only_grown_clusters_can_be_split) {
  write_file("twice.yaml",
             "extends: atlas-calo\nnodes:\n  again: {module: split, inputs: {clusters: split}}\n");
  assert_refused("twice.yaml:3|again|grow", "check twice.yaml");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_border_cell_is_shared_by_energy_and_distance),
      TEST(a_tiny_weight_keeps_its_precision),
      TEST(without_sharing_the_claimant_of_most_energy_wins),
      TEST(a_third_part_gets_nothing_of_a_border_cell),
      TEST(border_cells_are_walls_and_pass_their_pair_on),
      TEST(the_border_cell_of_lowest_level_passes_its_pair_on),
      TEST(a_maximum_needs_energy_and_neighbours),
      TEST(equal_neighbours_cancel_each_other),
      TEST(negative_cells_are_maxima_only_with_abs_energy),
      TEST(a_part_without_positive_energy_counts_as_one_mev),
      TEST(a_primary_maximum_ignores_secondary_neighbours),
      TEST(a_secondary_maximum_yields_to_one_before_or_behind_it_in_any_cluster),
      TEST(a_secondary_that_yields_still_excludes_others),
      TEST(cells_that_no_maximum_reaches_form_one_rest_cluster),
      TEST(a_lone_maximum_does_not_go_up_a_one_way_link),
      TEST(only_grown_clusters_can_be_split),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
